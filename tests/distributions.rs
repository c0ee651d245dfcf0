//! Who owns which elements of a distributed array, worked by hand.

use tracescape::analysis::{Deal, Distribution};
use tracescape::run::GridShape;

fn dealt(array: &str, grid: &str) -> (Vec<Deal>, GridShape) {
    let grid = grid.parse().unwrap();
    (array.parse::<Distribution>().unwrap().on(&grid).unwrap(), grid)
}

#[test]
fn an_element_has_an_owner_and_a_local_index() {
    // Blocks are 125 long, so 517 = 4·125 + 17. And 133 is in the ninth piece of 16, the second of the third taker.
    let (deals, _) = dealt("1000x800:block,cyclic(16)", "8x6");
    assert_eq!([deals[0].owner(517), deals[1].owner(133)], [4, 2]);
    assert_eq!([deals[0].local(517), deals[1].local(133)], [17, 21]);
}

#[test]
fn a_processor_knows_its_indexes() {
    let (deals, grid) = dealt("1000x800:block,cyclic(16)", "8x6");
    // Rank 7 is at (1, 1). Of the 50 pieces, it has numbers 1, 7 … 49.
    let own = |deal: &Deal| (deal.words(7, &grid), deal.count(7, &grid));
    assert_eq!(own(&deals[0]), ("125–249".to_owned(), 125));
    assert_eq!(own(&deals[1]), ("16–31, 112–127 … 784–799".to_owned(), 144));
}

#[test]
fn the_last_processors_may_get_little_or_nothing() {
    for (array, counts, of_second) in [
        ("9:block", [3, 3, 3, 0], "3–5"),
        ("10", [3, 3, 3, 1], "3–5"),
        ("10:cyclic", [3, 3, 2, 2], "1, 5, 9"),
        ("11:cyclic(2)", [4, 3, 2, 2], "2–3, 10"),
        ("10:*", [10; 4], "0–9"),
    ] {
        let (deals, grid) = dealt(array, "4");
        assert_eq!([0, 1, 2, 3].map(|cell| deals[0].count(cell, &grid)), counts, "{array}");
        assert_eq!(deals[0].words(1, &grid), of_second);
    }
}

#[test]
fn dimensions_take_the_free_axes_in_order() {
    let (deals, _) = dealt("8x8x8x8:block,*,cyclic@dp,block", "dp=2,pp=3,tp=4");
    assert_eq!(deals.iter().map(|deal| deal.axis).collect::<Vec<_>>(), [Some(1), None, Some(0), Some(2)]);
}

#[test]
fn arrays_are_read_as_people_type_them_or_refused() {
    let array: Distribution = "100 X 80×6 : BLOCK, Block-Cyclic( 16 ) @ Y, none".parse().unwrap();
    assert_eq!(array.to_string(), "100x80x6:block,cyclic(16)@y,*");
    for text in ["", "0", "4x4:block", "4:cyclic(0)", "4:cyclic(-2)", "4:round", "4x4:block@x,block@x", "4:*@x"] {
        assert!(text.parse::<Distribution>().is_err(), "{text}");
    }
    let on_a_line = |text: &str| text.parse::<Distribution>().unwrap().on(&"4".parse().unwrap()).unwrap_err();
    assert!(on_a_line("4x4").contains("too few axes") && on_a_line("4:block@q").contains("no axis q"));
    assert!(array.check_has(&[99, 79, 5]).is_ok() && array.check_has(&[99, 80, 5]).is_err());
}
