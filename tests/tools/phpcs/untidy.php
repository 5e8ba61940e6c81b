<?php
namespace Shop;
use Countable,Stringable;
class untidy extends Base implements Countable{
	var $items=array( 1,2 );
    const limit = 3;
    function Count( ) :int{
        if($this->items==NULL) return 0;
        else if (TRUE){ foreach($this->items as $k=>$v){echo "é $v[0] {$this->items[$k]}";} }
        $text = <<<TEXT
          kept   as it is
          TEXT;
        return match(true){ default=>count( $this?->items ) };
    }
}
?>
