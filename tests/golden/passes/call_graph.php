<?php
function answer() { return 42; }
function doubled(): int { return answer() * 2; }

function ping($n) { return $n ? pong($n - 1) : 'ping'; }
function pong($n) { return $n ? ping($n - 1) : 'pong'; }
function game(): string { return ping(9); }
