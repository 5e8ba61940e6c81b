<?php
// Prints as JSON what the running engine declares: for each extension and kind, a signature by name.
declare(strict_types=1);

function describe_value(mixed $value): string
{
    return $value instanceof UnitEnum ? $value::class . '::' . $value->name : var_export($value, true);
}

function describe_parameter(ReflectionParameter $parameter): string
{
    $default = match (true) {
        !$parameter->isOptional() || $parameter->isVariadic() => '',
        !$parameter->isDefaultValueAvailable() => ' = UNKNOWN',
        default => ' = ' . preg_replace('/^array \(\s*\)$/', '[]', describe_value($parameter->getDefaultValue())),
    };
    return ltrim($parameter->getType() . ' ') . ($parameter->isPassedByReference() ? '&' : '')
        . ($parameter->isVariadic() ? '...' : '') . '$' . $parameter->name . $default;
}

function describe_function(ReflectionFunctionAbstract $function): string
{
    $modifiers = $function instanceof ReflectionMethod ? Reflection::getModifierNames($function->getModifiers()) : [];
    $result = $function->hasTentativeReturnType()
        ? 'tentative ' . $function->getTentativeReturnType()
        : (string) $function->getReturnType();
    return ltrim(implode(' ', $modifiers) . ' ') . '('
        . implode(', ', array_map(describe_parameter(...), $function->getParameters())) . ')'
        . ($result === '' ? '' : ": $result") . ($function->isDeprecated() ? ' deprecated' : '');
}

function describe_class(ReflectionClass $class): string
{
    $interfaces = $class->getInterfaceNames();
    sort($interfaces);
    $kind = $class->isEnum() ? 'enum' : ($class->isInterface() ? 'interface' : 'class');
    return implode(' ', [...Reflection::getModifierNames($class->getModifiers()), $kind])
        . ($class->getParentClass() ? ' extends ' . $class->getParentClass()->name : '')
        . ($interfaces ? ' implements ' . implode(', ', $interfaces) : '');
}

/** @return array<string, array<string, string>> */
function describe_extension(ReflectionExtension $extension): array
{
    $found = [];
    foreach ($extension->getFunctions() as $function) $found['functions'][$function->name] = describe_function($function);
    foreach ($extension->getClasses() as $class) {
        $found['classes'][$class->name] = describe_class($class);
        $own = fn (array $members): array => array_filter($members, fn (Reflector $member): bool => $member->class === $class->name);
        foreach ($own($class->getMethods()) as $method) $found['methods']["$class->name::$method->name"] = describe_function($method);
        foreach ($own($class->getProperties()) as $property) {
            $words = [...Reflection::getModifierNames($property->getModifiers()), $property->getType()];
            $found['properties']["$class->name::\$$property->name"] = rtrim(implode(' ', $words));
        }
        foreach ($own($class->getReflectionConstants()) as $constant) {
            $found['constants']["$class->name::$constant->name"] = describe_value($constant->getValue());
        }
    }
    // The text of a global constant is often a version or a path, which differs between any two builds.
    foreach ($extension->getConstants() as $name => $value) {
        $found['constants'][$name] = is_int($value) ? (string) $value : get_debug_type($value);
    }
    foreach ($extension->getINIEntries() as $name => $value) $found['settings'][$name] = describe_value($value);
    return $found;
}

error_reporting(E_ALL & ~E_DEPRECATED);
$extensions = [];
foreach (get_loaded_extensions() as $name) $extensions[$name] = (object) describe_extension(new ReflectionExtension($name));
echo json_encode($extensions, JSON_INVALID_UTF8_SUBSTITUTE | JSON_THROW_ON_ERROR);
