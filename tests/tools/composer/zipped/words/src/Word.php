<?php
namespace Sample\Words;

enum Word: string {
    case Hello = 'Hello';
}
