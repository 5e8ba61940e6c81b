<article>
    <h2><a href="/posts/{{ $post->id }}">{{ $post->title }}</a></h2>
    <p>{{ $post->author->name }}, {{ $post->published_at->toFormattedDateString() }}: {{ collect($post->tags)->join(', ') }}</p>
    <p>{{ Illuminate\Support\Str::limit($post->body, 60) }}</p>
</article>
