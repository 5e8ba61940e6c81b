<?php
// Values that machine code only borrows must still be copied before they change.
class Holder {
    public $items = [1, 2, 3];
    public $text = 'start';
    function items() { return $this->items; }
    function grow($seen) { $this->items[0]++; $this->text .= '.'; return $seen; }
}
function first_changed($list) { $list[0] = 'changed'; return $list[0]; }

function run() {
    $holder = new Holder;
    $grid = [[0, 0], [0, 0]];
    $total = 0;
    for ($i = 0; $i < 2000; $i++) {
        $before = $holder->grow($holder->items());
        $total += $holder->items[0] - $before[0];
        $text = $holder->grow($holder->text);
        $total += strlen($holder->text) - strlen($text);
        $row = $grid[1];
        $grid[1][0] = $i;
        $total += $grid[1][0] - $row[0];
        first_changed($row);
        foreach ($row as $key => $value) $row[$key] = $value + 1;
        $self = [$i];
        $self[] = $self;
        $total += count($self[1]);
    }
    echo json_encode([$total, $grid, $row, $self]), "\n";
}
run();
