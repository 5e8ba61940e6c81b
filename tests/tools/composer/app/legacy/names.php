<?php
interface Old_Name {
    const WHO = 'world';
}
