//! The interval diagram, and the views that show a line, a layer, the inside or a block of the grid.

use std::collections::BTreeSet;
use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::fmt::Write;

use glam::Vec3;
use tracescape::prepare::Options;
use tracescape::run::{Band, Block, TimeRange};
use tracescape::scene::{Exhibit, Scene};
use tracescape::views::{
    Action, Axis, Components, Detail, Drawing, Kiviat, LabelStyle, LayerDifference, Mark, Pie, RadialPie, Scalar,
    Sector, Shape, Subject, View, Volume, Wall, WallOrder, palette,
};

use crate::support::{Sandbox, draw, every_sample, load, open, planted, processors_in, shared, stencil};

const NAMES: [&str; 6] = ["wall", "layer-difference", "volume", "kiviat", "pie", "radial-pie"];
const BLOCK: &str = "block:x=2-3,y=4-6,z=1-2";

fn views(subject: &Subject) -> impl Iterator<Item = View> {
    let own = View::all().into_iter().filter(|view| NAMES.contains(&view.name()));
    own.filter(|view| view.misfit(&subject.run, &subject.metrics).is_none()).map(|view| fitted(view, subject))
}

fn fitted(view: View, subject: &Subject) -> View {
    Exhibit::fitted(view, subject).view
}

/// Six ranks on a 2×3 grid for 10 s. They work for 4, 5, 4, 4, 8 and 3 s, send for 1 s, and wait for the rest.
fn by_hand() -> (Scene, Subject) {
    let mut text = "rank,name,start (s),end (s)\n".to_owned();
    for (rank, work) in [4, 5, 4, 4, 8, 3].into_iter().enumerate() {
        let sent = work + 1;
        writeln!(text, "{rank},work,0,{work}\n{rank},MPI_Send,{work},{sent}\n{rank},MPI_Wait,{sent},10").unwrap();
    }
    let options = Options { grid: "2x3".parse().ok(), ..Options::default() };
    load(Scene::at(&Sandbox::new().write("t.csv", text).path("t.csv"), options).unwrap())
}

/// The name and the seconds of each component of `processor` that has any.
fn diagram(components: &Components, subject: &Subject, window: TimeRange, processor: u32) -> String {
    let sample = subject.sample(window, None).unwrap();
    let diagrams = components.of(subject, &sample).unwrap();
    let pieces = components.names(subject).unwrap().into_iter().zip(diagrams.pieces(processor));
    let named =
        pieces.filter(|(_, piece)| piece.time > 0).map(|(name, piece)| format!("{name} {}", piece.time as f64 / 1e9));
    named.collect::<Vec<_>>().join(", ")
}

fn shown(drawing: &Drawing) -> BTreeSet<u32> {
    drawing.solids().filter_map(Mark::processor).collect()
}

fn first_of(drawing: &Drawing, processor: u32) -> Mark {
    *drawing.solids().find(|mark| mark.processor() == Some(processor)).unwrap()
}

#[track_caller]
fn assert_close(found: impl IntoIterator<Item = f32>, expected: &[f32]) {
    let found: Vec<_> = found.into_iter().collect();
    let is_close = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.005);
    assert!(is_close, "{found:?} is not {expected:?}");
}

#[test]
fn components_merge_split_and_hide() {
    let (_, subject) = by_hand();
    let whole = subject.run.whole();
    let of = |detail| Components { detail, ..Components::default() };
    assert_eq!(diagram(&of(Detail::Efficiency), &subject, whole, 0), "productive 4, lost 6");
    assert_eq!(diagram(&of(Detail::Losses), &subject, whole, 4), "productive 8, communication 2");
    assert_eq!(diagram(&of(Detail::Operations), &subject, whole, 0), "compute 4, MPI_Wait 5, MPI_Send 1");
    let part = TimeRange::new(whole.at(0.3), whole.at(0.7));
    assert_eq!(diagram(&of(Detail::Operations), &subject, part, 0), "compute 1, MPI_Wait 2, MPI_Send 1");
    let without_sends = Components { hidden_operations: vec!["MPI_Send".to_owned()], ..of(Detail::Operations) };
    assert_eq!(diagram(&without_sends, &subject, whole, 0), "compute 4, MPI_Wait 5");
    let without_waits = Components { hidden: vec![Band::Wait], ..of(Detail::Efficiency) };
    assert_eq!(diagram(&without_waits, &subject, whole, 0), "productive 4, lost 1");
}

#[test]
fn a_wall_has_columns_in_proportion_and_sorts_them() {
    let (scene, subject) = by_hand();
    let row = Wall { block: "x=1".parse().ok(), ..Wall::default() };
    let unsorted = draw(&View::Wall(row.clone()), &scene, &subject);
    let height = View::Wall(row.clone()).bounds(&subject.run).max.y;
    assert_close([3, 4, 5].map(|rank| first_of(&unsorted, rank).reach.y * 2.0 / height), &[0.4, 0.8, 0.3]);

    let sorted = draw(&View::Wall(Wall { sort: WallOrder::Component("wait".to_owned()), ..row }), &scene, &subject);
    let across = |drawing: &Drawing, ranks: [u32; 3]| ranks.map(|rank| first_of(drawing, rank).centre.x);
    assert_close(across(&sorted, [5, 3, 4]), &across(&unsorted, [3, 4, 5]));
    assert!(sorted.eased_from(&unsorted, 0.5).is_some());
}

#[test]
fn a_wall_opens_across_the_fault_and_steps_through_every_line() {
    let (scene, subject) = stencil("4x4x4", "plane:z=2");
    let mut wall = fitted(View::Wall(Wall::default()), &subject);
    let (first, mut seen) = (wall.clone(), BTreeSet::new());
    for _ in 0..16 {
        let drawing = draw(&wall, &scene, &subject);
        assert_eq!((shown(&drawing).len(), processors_in(&drawing, palette::OUTLIER).len()), (4, 1));
        seen.extend(shown(&drawing));
        assert!(wall.advance(-1, &scene.inputs(&subject)));
    }
    assert_eq!((seen.len(), wall), (64, first));
}

#[test]
fn layers_differ_by_signed_columns_and_a_table() {
    let (scene, subject) = by_hand();
    let rows = LayerDifference { layers_along: Some(Axis::X), layer: Some(1), against: Some(0), metric: None };
    let drawing = draw(&View::LayerDifference(rows), &scene, &subject);
    let rise = |rank| first_of(&drawing, rank).centre.y - first_of(&drawing, 3).centre.y;
    assert_close([rise(5) / rise(4)], &[-1.0 / 3.0]);
    let table = drawing.inscriptions.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("|");
    assert!(table.contains("compute|5 s|4.333 s|+666.7 ms"), "{table}");
    assert!(table.contains("y=1|8 s|5 s|+3 s|y=2|3 s|4 s|−1 s|y=0|4 s|4 s|0"), "{table}");

    let columns = LayerDifference { layers_along: Some(Axis::Y), layer: Some(1), ..LayerDifference::default() };
    let drawing = draw(&View::LayerDifference(columns), &scene, &subject);
    let table = drawing.inscriptions.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("|");
    assert!(table.contains("x=1|8 s|4 s|+4 s|x=0|5 s|4 s|+1 s"), "{table}");
}

#[test]
fn the_slow_layer_opens_and_a_click_compares_it_with_a_healthy_one() {
    let (mut scene, subject) = stencil("8x8x8", BLOCK);
    let index = scene.open(View::LayerDifference(LayerDifference::of_the(&[161], &subject)), &subject);
    let drawing = draw(&scene.exhibits[index].view, &scene, &subject);
    assert_eq!(drawing.caption.title, "Layer z=1 against the median layer");
    assert!(drawing.caption.lines[1].0.contains("6 of 64 cells have"), "{:?}", drawing.caption.lines);

    let action = |hint: &str| drawing.targets.iter().find(|target| target.hint == hint).unwrap().action.clone();
    assert!(matches!(action("Click to show z=7."), Action::Become(_)));
    scene.follow(&action("Click to compare with z=5."), index, &subject);
    assert_eq!(draw(&scene.exhibits[index].view, &scene, &subject).caption.title, "Layer z=1 against z=5");
    assert!(scene.advance_exhibit(index, -2, &subject));
    let healthy = draw(&scene.exhibits[index].view, &scene, &subject).caption;
    assert!(healthy.title == "Layer z=7 against z=5" && healthy.lines[1].0.starts_with("No cell"), "{healthy:?}");
}

fn assert_only_one_is_large(drawing: &Drawing, slow: u32) {
    let others = drawing.solids().filter(|mark| mark.processor() != Some(slow));
    assert!(first_of(drawing, slow).reach.x > 6.0 * others.map(|mark| mark.reach.x).fold(0.0, f32::max));
}

#[test]
fn the_volume_shows_one_slow_rank_and_keeps_noise_small() {
    let volume = View::Volume(Volume::default());
    let (scene, subject) = stencil("16x16x16", "rank:2421");
    let drawing = draw(&volume, &scene, &subject);
    assert_only_one_is_large(&drawing, 2421);
    assert!(drawing.labels.iter().any(|label| label.text.contains("x=9 y=7 z=5")));

    let (scene, subject) = planted("4x4x4", "");
    let calm = draw(&volume, &scene, &subject);
    assert!(calm.solids().all(|mark| mark.reach.x < 1.0) && calm.marks(Shape::Glow).is_empty());
    assert!(calm.labels.iter().all(|label| label.style != LabelStyle::Callout));
}

#[test]
fn cuts_take_away_the_near_side_and_a_fourth_axis_keeps_its_extreme() {
    let (scene, subject) = stencil("8x8x8", BLOCK);
    let mut volume = View::Volume(Volume { cuts: vec![(Axis::X, 6), (Axis::Z, 2)], ..Volume::default() });
    assert_eq!(shown(&draw(&volume, &scene, &subject)).len(), 2 * 8 * 3);
    assert!(volume.advance(1, &scene.inputs(&subject)));
    assert_eq!(shown(&draw(&volume, &scene, &subject)).len(), 2 * 8 * 4);

    let (scene, subject) = stencil("3x2x4x5", "rank:77");
    let chosen = Volume { axes: Some([Axis::W, Axis::Y, Axis::X]), ..Volume::default() };
    let drawing = draw(&View::Volume(chosen), &scene, &subject);
    assert_eq!(shown(&drawing).len(), 30);
    assert_only_one_is_large(&drawing, 77);
}

#[test]
fn round_views_have_angles_and_radii_in_proportion() {
    let (scene, subject) = by_hand();
    let sectors = |view: View| {
        let drawing = draw(&view, &scene, &subject);
        let own = drawing.marks(Shape::Wedge).iter().filter_map(|mark| mark.processor().zip(mark.sector()));
        own.collect::<Vec<_>>()
    };
    let shares = |scalar| sectors(View::Pie(Pie { scalar, block: None })).into_iter().map(|each| each.1.sweep() / TAU);
    assert_close(shares(Scalar::Excess), &[0.2, 0.8]);
    assert_close(shares(Scalar::Imbalance), &[0.2, 0.15, 0.2, 0.2, 0.25]);
    assert_close(shares(Scalar::Lost), &[6.0, 5.0, 6.0, 6.0, 2.0, 7.0].map(|lost| lost / 32.0));

    let spokes: Vec<_> =
        sectors(View::Kiviat(Kiviat::default())).iter().step_by(2).map(|half| half.1.outer[1]).collect();
    assert_close(spokes.iter().map(|spoke| spoke / spokes[0] * 4.0), &[4.0, 5.0, 4.0, 4.0, 8.0, 3.0]);

    let stack = sectors(View::RadialPie(RadialPie { block: "rank:1".parse().ok(), ..RadialPie::default() }));
    let whole = stack[2].1.outer[0] - stack[0].1.inner;
    assert_close(stack.iter().map(|(_, sector)| (sector.outer[0] - sector.inner) / whole), &[0.5, 0.1, 0.4]);
}

#[test]
fn a_wedge_is_picked_on_its_faces_and_not_in_its_hole() {
    let sector =
        Sector { hub: Vec3::X * 5.0, inner: 10.0, outer: [20.0; 2], angles: [0.0, 3.0 * FRAC_PI_2], height: 2.0 };
    let (mut drawing, wedge) = (Drawing::default(), Mark::wedge(sector, palette::POINT).of(3));
    drawing.add(Shape::Wedge, wedge);
    let hit = |from: [f32; 3], direction| drawing.pick(Vec3::from(from) + sector.hub, direction, 0.01).map(|hit| hit.1);
    let from_above = [[15.0, 9.0, 0.0], [0.0, 9.0, 0.0], [-10.0, 9.0, -10.0], [19.0, 9.0, 19.0]];
    assert_close(from_above.map(|from| hit(from, Vec3::NEG_Y).unwrap_or(-1.0)), &[7.0, -1.0, -1.0, -1.0]);
    let level = [([0.0, 1.0, 50.0], Vec3::NEG_Z), ([0.0, 1.0, 0.0], Vec3::X), ([-15.0, 1.0, -30.0], Vec3::Z)];
    assert_close(level.map(|(from, direction)| hit(from, direction).unwrap()), &[30.0, 10.0, 30.0]);
    assert_close(
        [wedge.bounds().min, wedge.bounds().max].map(<[f32; 3]>::from).concat(),
        &[-15.0, 0.0, -20.0, 25.0, 2.0, 20.0],
    );
    assert_close([wedge.facets().map(|facet| facet.sector().unwrap().sweep()).sum()], &[1.5 * PI]);

    let mut half = Drawing::default();
    half.add(Shape::Wedge, Mark::wedge(Sector { angles: [0.0, FRAC_PI_2], ..sector }, palette::POINT).of(3));
    let eased = drawing.eased_from(&half, 0.5).unwrap().marks(Shape::Wedge)[0].sector().unwrap();
    assert_close([eased.hub.x, eased.sweep()], &[5.0, PI]);
}

#[test]
fn a_block_opens_with_only_its_processors() {
    let (scene, subject) = stencil("4x4x4", "plane:z=2");
    for (text, members) in [("x=1,z=2-3", vec![18, 19, 22, 23, 26, 27, 30, 31]), ("rank:2,14-16", vec![2, 14, 15, 16])]
    {
        for mut view in views(&subject).filter(|view| view.name() != "layer-difference") {
            assert!(view.narrow(&text.parse().unwrap()));
            if let View::Pie(pie) = &mut view {
                pie.scalar = Scalar::Lost;
            }
            assert_eq!(Vec::from_iter(shown(&draw(&view, &scene, &subject))), members, "{}", view.name());
            view.narrow(&Block::Box(vec![(4, 0..=9)]));
            assert!(view.bounds(&subject.run).max.is_finite());
            assert!(view.draw(&scene.inputs(&subject)).unwrap_err().to_string().contains("outside the grid"));
        }
    }
}

fn assert_is_sound(view: &View, scene: &Scene, subject: &Subject) -> Drawing {
    let (drawing, bounds, name) = (draw(view, scene, subject), view.bounds(&subject.run), view.name());
    let mut marks = Shape::ALL.into_iter().flat_map(|shape| drawing.marks(shape));
    assert!(marks.all(|mark| mark.centre.is_finite() && mark.reach.is_finite()), "{name}");
    let centres: Vec<_> = drawing.solids().filter(|mark| mark.processor().is_some()).map(|mark| mark.centre).collect();
    assert!(centres.into_iter().all(|centre| centre.clamp(bounds.min, bounds.max).distance(centre) < 0.1), "{name}");
    assert!(drawing.solids().count() <= 4500 && !drawing.caption.legend.is_empty(), "{name}");
    drawing
}

#[test]
fn any_grid_keeps_its_slow_rank_in_few_marks() {
    let grids =
        [("1", 0), ("7", 3), ("1x9x1", 4), ("8x8x8", 300), ("3x2x4x3", 50), ("3000", 1234), ("64x32x32", 41234)];
    for (grid, slow) in grids {
        let (mut scene, subject) = stencil(grid, &format!("rank:{slow}"));
        let everyone = View::Wall(Wall { along: Some(Axis::X), ..Wall::default() });
        for view in views(&subject).chain([everyone]) {
            let lit = processors_in(&assert_is_sound(&view, &scene, &subject), palette::OUTLIER);
            assert!(grid == "1" || lit == [slow].into(), "{} of {grid} lights {lit:?}", view.name());
        }
        scene.clock.seek(0, &subject.run);
        views(&subject).take_while(|_| slow < 1000).for_each(|view| drop(assert_is_sound(&view, &scene, &subject)));
    }
}

#[test]
fn settings_out_of_range_are_clamped_and_long_names_are_cut() {
    let name = "计算节点 вычисление ".repeat(40);
    let rows = (0..7).map(|rank| format!("{name}{rank},work,0,{0}\n{name}{rank},MPI_{name},{0},9\n", 2 + rank / 6 * 5));
    let text = "process,name,start (s),end (s)\n".to_owned() + &rows.collect::<String>();
    let (scene, subject) = open(Sandbox::new().write("t.csv", text).path("t.csv"));
    let components = Components { detail: Detail::Operations, hidden: Band::ALL.into(), ..Components::default() };
    let odd = [
        View::Wall(Wall { along: Some(Axis::U), sort: WallOrder::Component("?".to_owned()), components, block: None }),
        View::LayerDifference(LayerDifference {
            layers_along: Some(Axis::U),
            layer: Some(u32::MAX),
            against: Some(99),
            metric: None,
        }),
        View::Volume(Volume {
            axes: Some([Axis::U, Axis::X, Axis::V]),
            cuts: vec![(Axis::X, u32::MAX)],
            ..Volume::default()
        }),
    ];
    for mut view in views(&subject).chain(odd) {
        for by in [0, i32::MAX, i32::MIN] {
            let drawing = assert_is_sound(&view, &scene, &subject);
            let texts = drawing
                .labels
                .iter()
                .map(|label| &label.text)
                .chain(drawing.caption.legend.iter().map(|entry| &entry.text));
            assert!(texts.map(|text| text.chars().count()).all(|length| length < 64), "{}", view.name());
            view.advance(by, &scene.inputs(&subject));
        }
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn every_reference_trace_is_drawn_and_its_operations_add_up() {
    let split = Components { detail: Detail::Operations, ..Components::default() };
    for path in every_sample() {
        let (scene, subject) = open(&path);
        views(&subject).for_each(|view| drop(assert_is_sound(&view, &scene, &subject)));
        let sample = scene.inputs(&subject).sample().unwrap();
        let diagrams = split.of(&subject, &sample).unwrap();
        let adds_up = |id: u32| diagrams.total(id).abs_diff(sample.bands[id as usize].total()) < 10;
        assert!(subject.run.is_counters_only() || subject.run.processor_ids().all(adds_up), "{path}");
    }
}

#[test]
#[ignore = "needs TRACESCAPE_SHARED"]
fn the_planted_rank_is_evident_and_dvm_has_its_own_operations() {
    let (scene, subject) = open(shared("traces/made/stencil-16x16x16-slow-rank.paje.gz"));
    assert_only_one_is_large(&draw(&View::Volume(Volume::default()), &scene, &subject), 2421);
    let (_, subject) = open(shared("traces/dvm/jacobi_2x2x2.sts.gz+"));
    let names = Components { detail: Detail::Operations, ..Components::default() }.names(&subject).unwrap();
    assert!(["shadow", "reduction"].iter().all(|name| names.iter().any(|own| own == name)), "{names:?}");
}
