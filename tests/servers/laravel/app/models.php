<?php
namespace App;

use Illuminate\Database\Eloquent\Model;

class Author extends Model
{
    public $timestamps = false;
    protected $fillable = ['name'];

    public function posts()
    {
        return $this->hasMany(Post::class);
    }
}

class Post extends Model
{
    public $timestamps = false;
    protected $fillable = ['title', 'body', 'tags', 'published_at'];
    protected $casts = ['tags' => 'array', 'published_at' => 'datetime'];

    public function author()
    {
        return $this->belongsTo(Author::class);
    }
}
