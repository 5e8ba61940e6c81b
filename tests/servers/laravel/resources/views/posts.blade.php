@extends('layout')
@section('title', 'Latest posts')
@section('content')
    @foreach ($posts as $post)
        @include('post')
    @endforeach
@endsection
