"""OpenCV opens the loader itself, and looks each function up."""
import cv2
import numpy

picture = cv2.UMat(numpy.arange(64 * 64, dtype=numpy.uint8).reshape(64, 64))
print(cv2.ocl.useOpenCL(), cv2.add(picture, picture).get().sum())
