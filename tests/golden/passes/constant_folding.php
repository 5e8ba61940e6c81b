<?php
final class Limits {
    function describe() { return 'at most ' . self::MOST * 2; }
    function is_known() { return self::NAMES['a'] ?? false; }
    function built_in() { return ArrayObject::ARRAY_AS_PROPS; }
    // These raise something, or depend on a setting, and must wait.
    function divided() { return self::MOST % self::NONE; }
    function printed() { return 'ratio ' . self::RATIO; }
    const MOST = 21, NONE = 0, RATIO = 0.1, NAMES = ['a' => true];
}
