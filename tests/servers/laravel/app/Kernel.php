<?php
namespace App;

use Illuminate\Foundation\Http;
use Illuminate\Foundation\Support\Providers\RouteServiceProvider;
use Illuminate\Routing\Middleware\SubstituteBindings;
use Illuminate\Support\Facades\Route;

class Kernel extends Http\Kernel
{
    protected $middleware = [
        Http\Middleware\ValidatePostSize::class,
        Http\Middleware\TrimStrings::class,
        Http\Middleware\ConvertEmptyStringsToNull::class,
    ];
}

class Routes extends RouteServiceProvider
{
    public function boot()
    {
        // Laravel logs each deprecation, and this version of it meets many in PHP 8.5.
        $handler = set_error_handler(null);
        set_error_handler(fn($level, ...$rest) => $level === E_DEPRECATED || $handler($level, ...$rest));
        $this->routes(fn() => Route::middleware(SubstituteBindings::class)->group(base_path('routes/web.php')));
    }
}
