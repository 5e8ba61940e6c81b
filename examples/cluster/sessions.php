<?php
// Keeps sessions in MariaDB or MySQL. A request locks the row of its session until it closes it, as PHP locks a
// session's file, so that requests on different machines lose none of each other's changes.
session_set_save_handler(new class implements SessionHandlerInterface, SessionUpdateTimestampHandlerInterface {
    private PDO $database;
    private int $lifetime; // Set if old sessions are to be deleted.

    public function open(string $path, string $name): bool {
        $this->database ??= new PDO(getenv('SESSION_DSN'), getenv('SESSION_USER'), getenv('SESSION_PASSWORD'));
        return true;
    }

    public function validateId(string $id): bool {
        return $this->run('SELECT 1 FROM sessions WHERE id = ?', $id)->rowCount() > 0;
    }

    public function read(string $id): string {
        $this->database->inTransaction() || $this->database->beginTransaction();
        $this->run("INSERT INTO sessions (id, data) VALUES (?, '') ON DUPLICATE KEY UPDATE used_at = NOW()", $id);
        return $this->run('SELECT data FROM sessions WHERE id = ? FOR UPDATE', $id)->fetchColumn();
    }

    public function write(string $id, string $data): bool {
        $this->run('UPDATE sessions SET data = UNHEX(?) WHERE id = ?', bin2hex($data), $id);
        return true;
    }

    public function updateTimestamp(string $id, string $data): bool {
        return true; // `read` has done it.
    }

    public function destroy(string $id): bool {
        $this->run('DELETE FROM sessions WHERE id = ?', $id);
        return true;
    }

    public function close(): bool {
        if ($this->database->inTransaction()) $this->database->commit();
        if (isset($this->lifetime)) $this->run('DELETE FROM sessions WHERE used_at < NOW() - INTERVAL ? SECOND', $this->lifetime);
        return true;
    }

    /** Old sessions go in `close`: two requests that did it while they held their locks could wait for each other. */
    public function gc(int $max_lifetime): int {
        $this->lifetime = $max_lifetime;
        return 0;
    }

    private function run(string $sql, string|int ...$values): PDOStatement {
        $statement = $this->database->prepare($sql);
        $statement->execute($values);
        return $statement;
    }
});
