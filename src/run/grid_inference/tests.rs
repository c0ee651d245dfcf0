use super::*;

fn pair(from: u32, to: u32) -> Pair {
    Pair { from, to, count: 10, bytes: 1000 }
}

/// Every cell sends to the cells whose distances along the axes satisfy `reaches`.
fn stencil(grid: &GridShape, periodic: bool, reaches: fn(&[u32]) -> bool) -> Vec<Pair> {
    let all = (0..grid.cells()).flat_map(|a| (0..grid.cells()).map(move |b| pair(a, b)));
    all.filter(|pair| {
        let ends = grid.coordinates(pair.from).zip(grid.coordinates(pair.to));
        let steps = ends
            .zip(grid.sizes())
            .map(|((a, b), size)| a.abs_diff(b).min(if periodic { size - a.abs_diff(b) } else { *size }));
        reaches(&steps.collect::<Vec<_>>())
    })
    .collect()
}

fn inferred(ranks: u32, pairs: &[Pair]) -> (String, GridSource) {
    let grid = infer(&vec![0; ranks as usize], pairs);
    (grid.shape.to_string(), grid.source)
}

#[test]
fn stencils_reveal_their_grid() {
    let faces: fn(&[u32]) -> bool = |steps| steps.iter().sum::<u32>() == 1;
    let corners: fn(&[u32]) -> bool = |steps| steps.iter().max() == Some(&1);
    let wide: fn(&[u32]) -> bool = |s| s.iter().sum::<u32>() <= 2 && s.iter().filter(|&&s| s > 0).count() == 1;
    let rows_and_columns: fn(&[u32]) -> bool = |steps| steps.contains(&0);
    for (shapes, reach) in [
        ("2 16 2x2 2x2x2 3x3x3 2x16 16x2 8x8 5x7 4x4x4 2x3x4 6x2x5 20x3x2 3x2x4x3 2x16x16", faces),
        ("8x8 5x7 8x2 32x2 4x3 4x4x4 4x5x6 4x4x2 4x2x2", corners),
        ("4x4 4x8 8x8 12x12", rows_and_columns),
        ("8x8 6x5x7", wide),
    ] {
        for shape in shapes.split(' ') {
            for periodic in [false, true] {
                let grid: GridShape = shape.parse().unwrap();
                let found = inferred(grid.cells(), &stencil(&grid, periodic, reach));
                assert_eq!(found, (shape.to_owned(), GridSource::Messages), "periodic: {periodic}");
            }
        }
    }
}

#[test]
fn a_one_way_sweep_with_a_gather_keeps_its_grid() {
    let mut pairs = stencil(&"6x9".parse().unwrap(), false, |steps| steps.iter().sum::<u32>() == 1);
    pairs.retain(|pair| pair.from < pair.to);
    pairs.extend((1..54).map(|rank| Pair { count: 1, bytes: 1 << 30, ..pair(rank, 0) }));
    assert_eq!(inferred(54, &pairs).0, "6x9");
}

#[test]
fn stars_and_all_to_all_have_no_grid() {
    let star: Vec<_> = (1..32).map(|worker| pair(0, worker)).collect();
    assert_eq!(inferred(32, &star), ("4x8".to_owned(), GridSource::NearSquare));
    for ranks in [4, 8, 27, 64] {
        let all = stencil(&GridShape::new(vec![ranks]).unwrap(), false, |_| true);
        assert_eq!(inferred(ranks, &all).1, GridSource::NearSquare);
    }
}

#[test]
fn hosts_give_a_grid_when_messages_do_not() {
    assert_eq!(infer(&[0, 0, 0, 1, 1, 1], &[]).shape.sizes(), [2, 3]);
    assert_eq!(infer(&[0, 1, 0, 1, 0, 1], &[]).shape.sizes(), [3, 2]);
    assert_eq!(infer(&[0, 0, 0, 0, 1, 1], &[]).source, GridSource::NearSquare);
}

#[test]
fn any_number_of_ranks_fits_its_near_square() {
    for ranks in 1..500 {
        GridShape::new(near_square(ranks)).unwrap().check_holds(ranks).unwrap();
    }
}
