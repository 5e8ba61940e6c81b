<?php
// Times the cases that run.py has written out as functions, and prints a line of JSON: for each, the nanoseconds of CPU
// time that one call takes, and a digest of its results. Arguments: that file, and a folder for temporary files.
require __DIR__ . '/inputs.php';

const BATCH_NANOSECONDS = 2_000_000;
const BATCHES = 3;

function cpu_nanoseconds(): int
{
    $used = getrusage();
    return ($used['ru_utime.tv_sec'] + $used['ru_stime.tv_sec']) * 1_000_000_000
        + ($used['ru_utime.tv_usec'] + $used['ru_stime.tv_usec']) * 1000;
}

/** The calls double until a batch is long enough, which warms the case up too. */
function measure(string $case, array $inputs): array
{
    $least = INF;
    for ($calls = 8, $batches = 0; $batches < BATCHES;) {
        $start = cpu_nanoseconds();
        $results = $case($calls, ...$inputs);
        $time = cpu_nanoseconds() - $start;
        if ($time < BATCH_NANOSECONDS) {
            $calls *= 2;
        } else {
            $least = min($least, $time / $calls);
            $batches++;
        }
    }
    return [$least, md5(serialize($results))];
}

function main(array $cases, string $folder): void
{
    $inputs = $report = [];
    foreach ($cases as $case => $names) {
        try {
            foreach ($names as $name) {
                $inputs[$name] ??= variants($name, $folder);
            }
            $report[] = measure($case, array_map(fn($name) => $inputs[$name], $names));
        } catch (Error $error) {
            $report[] = [null, $error->getMessage()];
        }
    }
    echo json_encode($report), "\n";
}

main(require $argv[1], $argv[2]);
