<?php
// Signals, children, and the POSIX functions.
require __DIR__ . '/check.inc';

// Each process makes other machine code after the fork.
function fork_and_compute(): array
{
    for ($i = $sum = 0; $i < 5000; $i++) $sum += $i;
    if (($child = pcntl_fork()) === 0) {
        for ($i = 0; $i < 5000; $i++) $sum ^= $i * 3;
        exit($sum % 251);
    }
    for ($i = 0; $i < 5000; $i++) $sum += $i % 7;
    pcntl_waitpid($child, $status);
    for ($i = 0; $i < 5000; $i++) $sum += $i % 5;
    return [$sum, pcntl_wifexited($status), pcntl_wexitstatus($status)];
}

function interrupt_a_loop(): bool
{
    pcntl_async_signals(true);
    pcntl_signal(SIGCHLD, function () use (&$has_ended) { $has_ended = true; });
    if (pcntl_fork() === 0) exit(usleep(20000) ?? 0);
    while (!$has_ended);
    return pcntl_async_signals(false) && pcntl_wait($status) > 0;
}

check(<<<'CODE'
fork_and_compute()
interrupt_a_loop()
pcntl_signal(SIGUSR1, function ($n, $info) { echo "[$n $info[code]] "; }); posix_kill(getmypid(), SIGUSR1); echo 'sent '; return pcntl_signal_dispatch()
declare(ticks=1); posix_kill(getmypid(), SIGUSR1); echo 'sent '; return 1
pcntl_async_signals(true); pcntl_signal(SIGUSR2, fn() => throw new Exception('stop')); posix_kill(getmypid(), SIGUSR2); return 1
pcntl_sigprocmask(SIG_BLOCK, [SIGTERM]); posix_kill(getmypid(), SIGTERM); return [pcntl_sigtimedwait([SIGTERM], $info, 5), $info]
pcntl_signal(SIGUSR1, 5)
pcntl_sigprocmask(SIG_BLOCK, [0])
[pcntl_wait($status), pcntl_errno() === PCNTL_ECHILD]
pcntl_exec('/nowhere')
[posix_isatty(-1), posix_errno(), posix_access('/nowhere'), posix_errno(), posix_getsid(0) === posix_getsid(getmypid()), array_keys(posix_times()), count(posix_getrlimit())]
posix_setrlimit(POSIX_RLIMIT_CORE, 5, 1)
posix_ttyname(fopen('php://memory', 'r'))
CODE);
