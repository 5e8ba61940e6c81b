#!/usr/bin/env php
<p><?= "a $b[0] é\t" . <<<TEXT
  c {$d}
  TEXT; // the end ?>
