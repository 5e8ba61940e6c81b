<?php
require __DIR__ . '/helpers.inc';

class Logging extends SessionHandler
{
    public function write(string $id, string $data): bool { return parent::write($id, str_rot13($data)); }
    public function read(string $id): string|false { return str_rot13(parent::read($id)); }
}
show('outside a session', fn () => new Logging()->read('a'));
session_set_save_handler(new Logging(), false);
session_id('inherited');
session_start();
$_SESSION['k'] = 'v';
session_write_close();
show('inherited', fn () => [session_module_name(), file_get_contents("$folder/sess_inherited")]);

class Memory implements SessionHandlerInterface, SessionIdInterface, SessionUpdateTimestampHandlerInterface
{
    public array $sessions = [];
    public array $failing = [];
    private int $count = 0;

    private function log(string $name, string ...$details): bool
    {
        echo "  $name(", implode(', ', $details), ")\n";
        return !in_array($name, $this->failing);
    }

    public function open(string $path, string $name): bool { return $this->log('open', $name); }
    public function close(): bool { return $this->log('close'); }
    public function read(string $id): string|false { return $this->log('read', $id) ? $this->sessions[$id] ?? '' : false; }
    public function write(string $id, string $data): bool { return $this->log('write', $id, $this->sessions[$id] = $data); }
    public function destroy(string $id): bool { return $this->log('destroy', $id); }
    public function gc(int $max_lifetime): int|false { return (int) $this->log('gc', "$max_lifetime"); }
    public function create_sid(): string { return 'id' . ++$this->count; }
    public function validateId(string $id): bool { return $this->log('validateId', $id) && isset($this->sessions[$id]); }
    public function updateTimestamp(string $id, string $data): bool { return $this->log('updateTimestamp', $id); }
    public function __destruct() { echo "  destructed\n"; }
}
session_set_save_handler($memory = new Memory());
show('start', fn () => [session_start(['use_strict_mode' => 1]), $_SESSION['n'] = 1, session_write_close()]);
show('unchanged', fn () => [session_start(), session_gc(), session_write_close()]);
show('new id', fn () => [session_start(), session_regenerate_id(), session_id(), session_destroy()]);
foreach (['open', 'read', 'write'] as $memory->failing[0]) show("failing {$memory->failing[0]}", fn () => [session_start(), $_SESSION['n'] = 2, session_write_close()]);
$memory->failing = [];
session_start();
$_SESSION['at the end'] = true;
echo "end of script\n";
