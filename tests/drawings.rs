//! What the views draw, with no engine.

use std::collections::BTreeSet;
use std::fmt::Write;

use glam::{Vec2, Vec3};
use tracescape::run::Band;
use tracescape::scene::{Lens, Scene, Viewport, lettering};
use tracescape::views::{Drawing, Forest, LabelStyle, Shape, Subject, View, palette};

use crate::support::{SAMPLE, Sandbox, TINY, open, stencil};

fn draw(view: &View, scene: &Scene, subject: &Subject) -> Drawing {
    view.draw(&scene.inputs(subject)).unwrap()
}

fn processors_in(drawing: &Drawing, colour: palette::Colour) -> BTreeSet<u32> {
    drawing.solids().filter(|mark| mark.colour == colour).filter_map(tracescape::views::Mark::processor).collect()
}

fn written_out(drawing: &Drawing) -> String {
    let mut text = format!("{}\n", drawing.caption.title);
    let legend = drawing.caption.legend.iter().map(|entry| &entry.text);
    for line in drawing.caption.lines.iter().map(|line| &line.0).chain(legend) {
        writeln!(text, "  {line}").unwrap();
    }
    for mark in drawing.solids() {
        let (processor, colour) = (mark.processor(), u32::from_be_bytes(mark.colour.0));
        writeln!(text, "{processor:?} #{colour:08x} at {:.1} reaching {:.1}", mark.centre, mark.reach).unwrap();
    }
    writeln!(text, "{:?}", Shape::ALL.map(|shape| (shape, drawing.marks(shape).len()))).unwrap();
    let from_home = |label: &&tracescape::views::Label| {
        label.seen_from.iter().flatten().all(|side| side.positive == (side.axis == 2))
    };
    for label in drawing.labels.iter().filter(from_home) {
        writeln!(text, "{:?} {:?} at {:.1}", label.style, label.text, label.at).unwrap();
    }
    text
}

#[test]
fn each_view_matches_its_snapshot() {
    let (mut scene, subject) = stencil("2x2x2", "rank:5");
    scene.selection.insert(2);
    for view in View::all() {
        insta::assert_snapshot!(view.name(), written_out(&draw(&view, &scene, &subject)));
    }
}

#[test]
fn a_column_shows_each_band_in_proportion() {
    let (scene, subject) = open(Sandbox::new().write("t", TINY).path("t"));
    let forest = View::Forest(Forest::default());
    let drawing = draw(&forest, &scene, &subject);
    let column = drawing.solids().filter(|mark| mark.processor() == Some(1));
    let shares = column.map(|mark| (mark.colour, (mark.reach.y * 200.0 / forest.bounds(&subject.run).max.y).round()));
    assert_eq!(
        shares.collect::<Vec<_>>(),
        [(Band::Compute, 25.0), (Band::Transfer, 25.0), (Band::Wait, 50.0)]
            .map(|(band, share)| (palette::band(band), share))
    );
}

#[test]
fn every_view_lights_the_slow_plane_and_the_selection() {
    let (mut scene, subject) = open(SAMPLE);
    scene.selection = [7, 40].into();
    for view in View::all() {
        let drawing = draw(&view, &scene, &subject);
        assert_eq!(processors_in(&drawing, palette::OUTLIER), (2..64).step_by(4).collect(), "{}", view.name());
        assert_eq!(processors_in(&drawing, palette::SELECTED), scene.selection, "{}", view.name());
    }
}

#[test]
fn no_slow_processor_inside_a_grid_is_hidden_from_home() {
    let (scene, subject) = stencil("8x8x8", "block:x=2-3,y=4-6,z=1-2");
    let (drawing, placed) = (draw(&scene.exhibits[0].view, &scene, &subject), scene.arrange(&subject.run)[0]);
    let eye = scene.pose(&subject.run, &Viewport::whole(Vec2::new(1280.0, 720.0))).eye();
    let eye = placed.transform.inverse().transform_point3(eye);
    let lit: Vec<_> = drawing.solids().filter(|mark| mark.colour == palette::OUTLIER).collect();
    assert_eq!(lit.len(), 12);
    for mark in lit {
        let top = mark.centre + Vec3::Y * mark.reach.y * 0.99;
        assert_eq!(drawing.pick(eye, (top - eye).normalize(), 0.0).unwrap().0.processor(), mark.processor());
    }
}

#[test]
fn a_huge_grid_is_merged_and_keeps_its_one_slow_rank() {
    let (scene, subject) = stencil("200x200", "rank:12345");
    for view in View::all() {
        let drawing = draw(&view, &scene, &subject);
        assert!(drawing.solids().count() < 33_000, "{}", view.name());
        assert_eq!(processors_in(&drawing, palette::OUTLIER), [12345].into(), "{}", view.name());
    }
}

#[test]
fn grids_of_any_shape_stay_in_bounds_and_their_words_never_overlap() {
    for grid in ["2", "97", "3x40", "2x2x50", "16x16x16", "3x2x4x3"] {
        let (scene, subject) = stencil(grid, "rank:1");
        let drawings: Vec<_> = scene.exhibits.iter().map(|exhibit| draw(&exhibit.view, &scene, &subject)).collect();
        let exhibits: Vec<_> = scene.arrange(&subject.run).into_iter().zip(&drawings).collect();
        for (placed, drawing) in &exhibits {
            let mut centres = drawing.solids().filter(|mark| mark.processor().is_some()).map(|mark| mark.centre);
            assert!(centres.all(|centre| centre.clamp(placed.bounds.min, placed.bounds.max) == centre), "{grid}");
        }
        let viewport = Viewport::whole(Vec2::new(1280.0, 720.0));
        let lens = Lens::new(scene.pose(&subject.run, &viewport), viewport);
        let texts = lettering::arrange(&exhibits, &lens, &|words, font| words.len() as f32 * font.size / 2.0).texts;
        for (index, text) in texts.iter().enumerate() {
            // A line's box has room above and below its letters, which neighbours may share.
            let letters = lettering::Rect { min: text.rect.min + Vec2::Y * 4.1, max: text.rect.max - Vec2::Y * 4.1 };
            assert!(!texts[..index].iter().any(|other| other.rect.overlaps(letters)), "{grid}: {}", text.words);
        }
        let callout = drawings[0].labels.iter().find(|label| label.style == LabelStyle::Callout).unwrap();
        assert!(texts.iter().any(|text| text.words == callout.text), "{grid}");
    }
}
