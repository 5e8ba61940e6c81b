<?php
namespace Sample\Marks;

function end_mark(): string {
    return '!';
}
