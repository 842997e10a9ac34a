import cv2
import numpy

image = numpy.zeros((480, 640, 3), numpy.uint8)
for _ in range(3):
    gray = cv2.cvtColor(cv2.UMat(image), cv2.COLOR_BGR2GRAY)
    total = cv2.resize(gray, (320, 240)).get().sum()
