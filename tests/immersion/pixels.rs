//! What the renderer makes of a few marks at known places.

use glam::{UVec2, Vec2, Vec3, vec2, vec3};
use tracescape::app::Offscreen;
use tracescape::scene::Shot;
use tracescape::scene::immersion::{Form, Layout, Rig};
use tracescape::views::palette::{self, Colour};
use tracescape::views::{Drawing, Label, LabelStyle, Mark, Shape, Theme};

use super::{display, flat, in_stereo, shot_of, small_cave};
use crate::support::{SAMPLE, open};

const RED: Colour = Colour([255, 0, 0, 255]);
const GREEN: Colour = Colour([0, 255, 0, 255]);

struct Image {
    width: usize,
    rgba: Vec<[u8; 4]>,
}

impl Image {
    fn column(&self, x: usize) -> Vec<[u8; 4]> {
        self.rgba.iter().skip(x).step_by(self.width).copied().collect()
    }

    fn halves(&self) -> [Self; 2] {
        let width = self.width / 2;
        [0, 1]
            .map(|eye| Self { width, rgba: self.rgba.chunks(width).skip(eye).step_by(2).flatten().copied().collect() })
    }

    /// The middle of what has more of this channel than of the others.
    fn middle_of(&self, channel: usize) -> Vec2 {
        let excess = |pixel: &[u8; 4]| {
            f32::from(
                pixel[channel]
                    .saturating_sub(pixel[(channel + 1) % 3].max(pixel[(channel + 2) % 3]))
                    .saturating_sub(40),
            )
        };
        let places = (0..).map(|index| vec2((index % self.width) as f32, (index / self.width) as f32) + 0.5);
        let sum: Vec3 = places.zip(&self.rgba).map(|(place, pixel)| place.extend(1.0) * excess(pixel)).sum();
        sum.truncate() / sum.z
    }
}

fn draw_with(offscreen: &mut Offscreen, rig: &Rig, shot: &Shot) -> Vec<Image> {
    let pictures = offscreen.pictures(shot).unwrap().into_iter().zip(rig.outputs());
    pictures.map(|(rgba, output)| Image { width: output.size.x as usize, rgba: rgba.as_chunks().0.to_vec() }).collect()
}

fn draw(rig: &Rig, shot: &Shot) -> Vec<Image> {
    draw_with(&mut Offscreen::new(rig.clone()).unwrap(), rig, shot)
}

/// Draws what `fill` adds. It is given a way from metres in the head's space to the world.
fn staged(rig: &Rig, fill: impl FnOnce(&mut Drawing, &dyn Fn(Vec3) -> Vec3)) -> Vec<Image> {
    let (head, mut drawing) = (rig.head(&shot_of(Drawing::default(), rig)), Drawing::default());
    fill(&mut drawing, &|metres| head.world_from_head.transform_point3(metres * head.units_per_metre));
    draw(rig, &shot_of(drawing, rig))
}

fn sample(rig: &Rig, theme: Theme) -> Shot {
    let (scene, subject) = open(SAMPLE);
    Shot { theme, ..scene.shot(&subject, rig.viewport()).unwrap() }
}

fn difference(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

#[test]
fn tiles_leave_no_seams() {
    let rig = in_stereo(flat(480, 300), Layout::SideBySide);
    let (shot, mut offscreen) = (sample(&rig, Theme::Dark), Offscreen::new(rig.clone()).unwrap());
    let whole = draw_with(&mut offscreen, &rig, &shot).remove(0);
    let tiled = draw_with(&mut offscreen.in_tiles_of(112), &rig, &shot).remove(0);
    // Rounding may move one sample at an edge. Seams would be 4,000 pixels long.
    let changed = whole.rgba.iter().zip(&tiled.rgba).filter(|(a, b)| difference(**a, **b) > 12).count();
    assert!(changed < 150, "{changed}");
    assert!(whole.rgba.iter().filter(|pixel| pixel[0] > 200).count() > 2000);
}

#[test]
fn a_label_has_the_disparity_of_its_point_and_a_caption_has_none() {
    let rig = in_stereo(flat(640, 360), Layout::SideBySide);
    // As in `geometry`, at half the size.
    for (depth, disparity) in [(1.9, 0.0), (3.8, 16.92), (0.95, -33.85)] {
        let [left, right] = staged(&rig, |drawing, world| {
            let at = world(vec3(0.12, -0.06, -1.0) * depth);
            drawing.add(Shape::Spark, Mark::new(at, Vec3::splat(2.0 * depth), RED));
            drawing.labels.push(Label { colour: GREEN, ..Label::new(LabelStyle::Callout, "rank-17", at, Vec3::Y) });
            (drawing.caption.title, drawing.caption.lines) =
                (".".into(), vec![("Words".into(), Colour([0, 0, 255, 255]))]);
            drawing.room = Some(tracescape::views::Inside { bounds: <_>::default(), crowd: at, is_entered: true });
        })[0]
            .halves();
        for (channel, expected) in [(0, disparity), (1, disparity), (2, 0.0)] {
            let found = right.middle_of(channel) - left.middle_of(channel);
            assert!(found.distance(vec2(expected, 0.0)) < 0.4, "channel {channel} at {depth} m: {found}");
        }
    }
}

#[test]
fn both_filters_let_an_outlier_through() {
    let rig = in_stereo(flat(64, 64), Layout::RedCyan);
    let picture = staged(&rig, |drawing, world| {
        drawing.add(Shape::Box, Mark::new(world(Vec3::NEG_Z * 1.9), Vec3::splat(20.0), palette::OUTLIER).radiant(1.0));
    });
    let [red, green, blue, _] = picture[0].column(32)[32];
    assert!(red > 150 && green > 120 && blue > 120, "{red} {green} {blue}");
}

/// A line, a glow, a hazy box and a label, one under the other, all across the direction `seam`.
fn across(seam: Vec3, drawing: &mut Drawing, world: &dyn Fn(Vec3) -> Vec3) {
    let (aside, metre) = (seam.cross(Vec3::Y), world(Vec3::X).distance(world(Vec3::ZERO)));
    let ends = [seam * 2.0 + aside * 2.0 + Vec3::Y * 0.5, seam * 4.0 - aside * 2.0 + Vec3::Y * 1.0];
    drawing.add(Shape::Line, Mark::line(world(ends[0]), world(ends[1]), 14.0, RED));
    drawing.add(Shape::Glow, Mark::new(world(seam * 9.0), Vec3::splat(0.5 * metre), palette::BEST));
    drawing.add(Shape::Spark, Mark::new(world(seam * 3.0 - Vec3::Y * 0.5), Vec3::splat(0.3 * metre), palette::POINT));
    drawing.add(Shape::Pane, Mark::new(world(seam * 4.0 - Vec3::Y * 2.2), vec3(0.5, 0.0, 0.5) * metre, palette::BEST));
    drawing.add(Shape::Box, Mark::new(world(seam * 4.0 - Vec3::Y * 1.4), Vec3::splat(0.2 * metre), palette::TEXT));
    let at = world(seam * 3.0 + Vec3::Y * 0.15);
    drawing.labels.push(Label { colour: GREEN, ..Label::new(LabelStyle::Callout, "-          -", at, Vec3::Y) });
}

/// The two columns of pixels beside a seam show the same, with the line at this `row`.
#[track_caller]
fn assert_joined(columns: [Vec<[u8; 4]>; 2], row: f32) {
    let [first, second] = columns.map(|rgba| Image { width: 1, rgba });
    let line = |column: &Image| {
        let rows: Vec<_> =
            (0..column.rgba.len()).filter(|&y| column.rgba[y][0] > 190 && column.rgba[y][1] < 40).collect();
        (rows.iter().sum::<usize>() as f32 / rows.len() as f32 + 0.5, rows.len())
    };
    let [(first_row, first_width), (second_row, second_width)] = [&first, &second].map(line);
    assert!((first_row - row).abs() < 1.0 && (second_row - row).abs() < 1.0, "{first_row} and {second_row}");
    assert!(first_width >= 2 && first_width.abs_diff(second_width) <= 1, "{first_width} and {second_width}");
    assert!(first.middle_of(1).distance(second.middle_of(1)) < 1.0, "the label is torn");
    let lit = first.rgba.iter().filter(|pixel| pixel[1] > 60).count();
    let unlike = first.rgba.iter().zip(&second.rgba).filter(|(a, b)| difference(**a, **b) > 30).count();
    assert!(lit > 40 && unlike <= 8, "{unlike} of {lit}");
}

#[test]
fn all_is_joined_across_the_seam_of_two_cave_walls() {
    let screens =
        staged(&display(&small_cave()), |drawing, world| across(vec3(-1.0, 0.0, -1.0).normalize(), drawing, world));
    // The line is 0.75 m up at 3 m. The corner is 2.121 m away, so it is 0.53 m over the eye, which is at row 80.
    assert_joined([screens[0].column(0), screens[1].column(299)], 27.0);
}

#[test]
fn all_is_joined_across_the_seam_of_a_sphere() {
    let sphere =
        staged(&Rig::of(Form::Sphere(UVec2::new(1080, 540))), |drawing, world| across(Vec3::Z, drawing, world));
    // The line is 14.04° up, and a degree is 3 pixels.
    assert_joined([sphere[0].column(0), sphere[0].column(1079)], 227.9);
}

#[test]
fn a_sphere_has_each_direction_in_its_place_and_depth_all_round() {
    let rig = in_stereo(Rig::of(Form::Sphere(UVec2::new(720, 360))), Layout::SideBySide);
    let [left, right] = staged(&rig, |drawing, world| {
        let reach = Vec3::splat(0.05 * world(Vec3::X).distance(world(Vec3::ZERO)));
        drawing.add(Shape::Spark, Mark::new(world(Vec3::X), reach, RED));
        drawing.add(Shape::Spark, Mark::new(world(vec3(-1.0, 0.0, 1.0).normalize() + Vec3::Y * 0.1), reach, GREEN));
    })[0]
        .halves();
    // A degree is 2 pixels. From 1 m, the eyes are 3.61° apart, and the left one sees things further right.
    for (channel, place) in [(0, vec2(540.0, 180.0)), (1, vec2(90.0, 168.6))] {
        let (left, right) = (left.middle_of(channel), right.middle_of(channel));
        assert!(
            left.midpoint(right).distance(place) < 0.5 && (left - right).distance(vec2(7.2, 0.0)) < 0.5,
            "{left} {right}"
        );
    }
}

#[test]
fn a_transparent_picture_on_its_page_is_the_opaque_one() {
    for theme in [Theme::Dark, Theme::Light] {
        let (opaque, page) = (flat(200, 120), theme.shown(palette::BACKGROUND).0);
        let mut drawing = Drawing::default();
        // High over the floor, which a transparent picture lacks.
        let high = Vec3::Y * 2000.0;
        drawing.add(Shape::Gem, Mark::new(high, Vec3::splat(9.0), palette::POINT));
        drawing.add(Shape::Glow, Mark::new(high + Vec3::X * 30.0, Vec3::splat(14.0), palette::OUTLIER));
        drawing
            .add(Shape::Pane, Mark::new(high - Vec3::X * 40.0, vec3(15.0, 15.0, 0.0), palette::STRUCTURE.faded(0.2)));
        let mut shot = Shot { theme, ..shot_of(drawing, &opaque) };
        shot.pose.target = high;
        let [opaque, clear] =
            [false, true].map(|is_transparent| draw(&Rig { is_transparent, ..opaque.clone() }, &shot).remove(0));
        assert_eq!((opaque.rgba[0], clear.rgba[0], clear.column(100)[60][3]), (page, [0; 4], 255));
        for (opaque, clear) in opaque.rgba.iter().zip(&clear.rgba) {
            let on_page = Colour(page).towards(Colour(*clear), f32::from(clear[3]) / 255.0);
            assert!(difference(on_page.0, *opaque) <= 4, "{clear:?} against {opaque:?}");
        }
        // On any other page, the glow is still red.
        let glow =
            clear.rgba.iter().enumerate().filter(|(index, pixel)| index % 200 > 114 && (30..200).contains(&pixel[3]));
        assert!(
            glow.clone().count() > 20 && glow.into_iter().all(|(_, pixel)| pixel[0] > 220 && pixel[0] - pixel[1] > 60)
        );
    }
}
