<?php
require 'Illuminate/autoload.php';
require __DIR__ . '/../app/Kernel.php';
require __DIR__ . '/../app/models.php';

use Illuminate\Contracts;
use Illuminate\Foundation;

$app = new Foundation\Application(dirname(__DIR__));
$app->singleton(Contracts\Debug\ExceptionHandler::class, Foundation\Exceptions\Handler::class);

$kernel = $app->make(App\Kernel::class);
$response = $kernel->handle($request = Illuminate\Http\Request::capture())->send();
$kernel->terminate($request, $response);
