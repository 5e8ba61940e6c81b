<!doctype html>
<title>@yield('title')</title>
<main>@yield('content')</main>
