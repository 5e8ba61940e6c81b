<?php
require __DIR__ . '/helpers.inc';

ini_set('session.trans_sid_hosts', 'own.example');
$_GET['PHPSESSID'] = 'from-the-link';
session_start(['use_only_cookies' => 0, 'use_trans_sid' => 1]);
?>
<a href="page?x=1#top">1</a> <a href="//own.example/">2</a> <a href="https://other.example/">3</a>
<form action="send"></form> <form action="https://other.example/"></form>
<?php
show('constant', fn () => constant('SID'));
session_destroy();
