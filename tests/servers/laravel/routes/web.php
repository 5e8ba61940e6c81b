<?php
use App\Author;
use App\Post;
use Illuminate\Http\Request;
use Illuminate\Support\Facades\Route;
use Illuminate\Support\Facades\Schema;

Route::post('/install', function () {
    Schema::create('authors', function ($table) {
        $table->id();
        $table->string('name')->unique();
    });
    Schema::create('posts', function ($table) {
        $table->id();
        $table->foreignId('author_id');
        $table->string('title');
        $table->text('body');
        $table->json('tags');
        $table->dateTime('published_at');
    });
});

Route::get('/', fn() => view('posts', ['posts' => Post::with('author')->latest('published_at')->take(20)->get()]));

Route::get('/posts/{post}', fn(Post $post) => $post->load('author'));

Route::post('/posts', function (Request $request) {
    $fields = $request->validate([
        'author' => 'required', 'title' => 'required|max:80', 'body' => 'required', 'tags' => 'array', 'published_at' => 'date',
    ]);
    return Author::firstOrCreate(['name' => $fields['author']])->posts()->create($fields);
});
