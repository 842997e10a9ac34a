<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-bufscope-session">
    <comment>bufscope session</comment>
    <icon name="bufscope"/>
    <sub-class-of type="application/vnd.sqlite3"/>
    <glob pattern="*.bufscope"/>
    <magic priority="80">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="bfsc"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-bufscope-capture">
    <comment>bufscope raw capture</comment>
    <icon name="bufscope"/>
    <!-- Cameras claim the name too, so the first bytes decide. -->
    <glob pattern="*.raw"/>
    <magic priority="80">
      <match type="string" offset="0" value="\x89BUFRAW\n"/>
    </magic>
  </mime-type>
</mime-info>
