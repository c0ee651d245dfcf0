//! Inscriptions, labels and signs, as letters from the texture on solid plates. They are laid out as for a screen.

use glam::{Quat, Vec2, Vec3};

use super::Onlooker;
use super::mesh::{Body, Corner, Mesh, QUAD};
use super::texture::Texture;
use crate::scene::lettering::{self, Lettering, Rect, Text};
use crate::scene::typeface::{EM, Slot};
use crate::scene::{Lens, Placed, Viewport};
use crate::views::palette::{self, Colour};
use crate::views::{Caption, Drawing, Inscription};

/// In points: between the layers of a plate, and between an exhibit and its sign.
const LAYER: f32 = 0.4;
const SIGN_GAP: f32 = 16.0;
/// How far a label may come forward to clear the marks.
const MOST_LIFT: f32 = 60.0;
const SIGN_WIDTHS: [f32; 2] = [420.0, 900.0];
/// A sign is laid out on a screen of this height, which keeps its heading and its legend far apart.
const SIGN_SCREEN: f32 = 20_000.0;

/// A surface with its own coordinates.
#[derive(Clone, Copy)]
struct Plane {
    origin: Vec3,
    right: Vec3,
    down: Vec3,
}

impl Plane {
    fn front(self) -> Vec3 {
        self.down.cross(self.right).normalize_or_zero()
    }

    fn at(self, point: Vec2) -> Vec3 {
        self.origin + self.right * point.x + self.down * point.y
    }

    /// Its point that is in line with `point`, as seen from `eye`.
    fn behind(self, point: Vec3, eye: Vec3) -> Vec2 {
        let sight = point - eye;
        let offset = point - self.origin - sight * (point - self.origin).dot(self.front()) / sight.dot(self.front());
        Vec2::from([self.right, self.down].map(|way| offset.dot(way) / way.length_squared()))
    }

    fn lifted(self, units: f32) -> Self {
        Self { origin: self.origin + self.front() * self.right.length() * units, ..self }
    }

    fn patch(self, mesh: &mut Mesh, rect: Rect, colour: Colour) {
        mesh.face(corners(rect).map(|point| Corner::solid(self.at(point), colour.linear())), Some(self.front()));
    }

    /// The letter in `slot` at `pen`, with ems of `size`.
    fn letter(self, mesh: &mut Mesh, slot: Slot, pen: Vec2, size: f32, colour: Colour) {
        let corner = |texel: Vec2| Corner {
            at: self.at(pen + (slot.offset + texel) * size / EM),
            colour: colour.linear().with_w(1.0),
            texel: slot.corner + texel,
        };
        mesh.face(corners(Rect { min: Vec2::ZERO, max: slot.size }).map(corner), Some(self.front()));
    }

    fn write(self, mesh: &mut Mesh, text: &Text, texture: &mut Texture) {
        let mut pen = text.rect.min + Vec2::Y * text.font.baseline();
        for letter in text.words.chars() {
            if let Some(slot) = texture.slot((letter, false), text.font.is_bold) {
                self.letter(mesh, slot, pen, text.font.size, text.colour);
            }
            pen.x += texture.typeface.advance(letter, text.font);
        }
    }
}

fn corners(rect: Rect) -> [Vec2; 4] {
    QUAD.map(|corner| Vec2::select(corner.cmpgt(Vec2::ZERO), rect.max, rect.min))
}

fn arranged(placed: Placed, drawing: &Drawing, lens: &Lens, texture: &Texture) -> Lettering {
    lettering::arrange(&[(placed, drawing)], None, lens, &|words, font| texture.typeface.line_width(words, font))
}

pub(super) fn inscribe(mesh: &mut Mesh, lines: &[Inscription], texture: &mut Texture) {
    for line in lines {
        let (plane, mut pen) = (Plane { origin: line.at, right: line.along, down: -line.up }, Vec2::new(0.0, 0.35));
        for letter in line.text.chars().map(|letter| (letter, true)) {
            let next = pen.x + texture.typeface.width(letter);
            if next > line.room + 0.01 {
                break;
            }
            if let Some(slot) = texture.slot(letter, false) {
                plane.letter(mesh, slot, pen, 1.0, line.colour);
            }
            pen.x = next;
        }
    }
}

/// The screen, moved to `depth` in front of the eye, in the drawing's units.
fn screen_at(onlooker: &Onlooker, depth: f32) -> Plane {
    let (Lens { pose, viewport, .. }, into_drawing) = (onlooker.lens, onlooker.placed.transform.inverse());
    let way = |on_screen: Vec3| into_drawing.transform_vector3(pose.rotation() * on_screen);
    let point = pose.span / viewport.free().y * depth / pose.distance();
    let middle = Plane {
        origin: onlooker.eye() + way(Vec3::NEG_Z * depth),
        right: way(Vec3::X * point),
        down: way(Vec3::NEG_Y * point),
    };
    Plane { origin: middle.at(-viewport.centre()), ..middle }
}

/// The screen at the depth of `anchor`, or as much nearer as keeps `rect` out of the marks and the floor.
fn screen_for(rect: Rect, anchor: Vec3, drawing: &Drawing, onlooker: &Onlooker) -> Plane {
    let (pose, eye) = (onlooker.lens.pose, onlooker.eye());
    let depth = (anchor - pose.eye()).dot(pose.rotation() * Vec3::NEG_Z);
    let screen = screen_at(onlooker, depth);
    let floor = onlooker.placed.bounds.min.y;
    let clear_share = |point: Vec2| {
        let (direction, distance) = (screen.at(point) - eye).normalize_and_length();
        let to_floor = Some((floor - eye.y) / direction.y).filter(|&along| along > 0.0 && pose.pitch > 10.0);
        let hits = drawing.pick(eye, direction, 0.0).map(|(_, along)| along).into_iter().chain(to_floor);
        hits.fold(distance, f32::min) / distance
    };
    let share = corners(rect).into_iter().chain([rect.min.midpoint(rect.max)]).map(clear_share).fold(1.0, f32::min);
    let point = screen.right.length() * onlooker.placed.scale();
    screen_at(onlooker, (depth * share).max(depth - MOST_LIFT * point) - 2.0 * point)
}

/// The labels that the onlooker would see, each as a card near its point.
pub(super) fn labels(drawing: &Drawing, onlooker: &Onlooker, texture: &mut Texture) -> Body {
    let Lettering { anchored, texts, .. } = arranged(onlooker.placed, drawing, &onlooker.lens, texture);
    let mut body = Body::default();
    for (text, anchor) in texts.iter().filter_map(|text| Some((text, text.anchor?))) {
        let mut plane = screen_for(text.rect, anchor, drawing, onlooker);
        let own = anchored.iter().filter(|patch| patch.2 == anchor).map(|&(rect, colour, _)| (rect, colour));
        // Every label has a plate here, as a viewer's background may be white.
        for (rect, colour) in std::iter::once((text.rect, palette::BACKGROUND)).chain(own) {
            plane.patch(&mut body.solid, rect, colour);
            plane = plane.lifted(LAYER);
        }
        plane.write(&mut body.veil, text, texture);
    }
    body
}

/// The heading and the legend of `caption` on one board, above the back of the exhibit and leaning towards the eye.
/// It stands clear of the corners of `labels`.
pub(super) fn sign(caption: &Caption, labels: &[Vec3], onlooker: &Onlooker, texture: &mut Texture) -> Body {
    let (bounds, point, mut body) = (onlooker.placed.bounds, onlooker.point(), Body::default());
    let mut drawing = Drawing::default();
    drawing.caption = Caption { map: Vec::new(), ..caption.clone() };
    let width = ((bounds.max.x - bounds.min.x) / point).clamp(SIGN_WIDTHS[0], SIGN_WIDTHS[1]);
    let lay_out = |height: f32| {
        let viewport = Viewport::whole(Vec2::new(width, height));
        let pose = onlooker.lens.pose.framing(&onlooker.placed.corners(), &viewport);
        arranged(onlooker.placed, &drawing, &Lens::new(pose, viewport), texture)
    };
    let (heading, legend): (Vec<_>, Vec<_>) =
        lay_out(SIGN_SCREEN).texts.into_iter().map(|text| text.rect).partition(|rect| rect.min.y < SIGN_SCREEN / 2.0);
    let Some(heading_end) = heading.iter().map(|rect| rect.max.y).reduce(f32::max) else { return body };
    let legend_start = legend.iter().map(|rect| rect.min.y).fold(SIGN_SCREEN - 8.0, f32::min);
    let height = heading_end + 8.0 + SIGN_SCREEN - legend_start;
    let Lettering { patches, texts, .. } = lay_out(height);
    let size = Vec2::new(texts.iter().map(|text| text.rect.max.x + heading[0].min.x).fold(0.0, f32::max), height);

    let lean = Quat::from_rotation_x(-onlooker.lens.pose.pitch.max(0.0).to_radians());
    let foot = Vec3::new(bounds.centre().x, bounds.max.y, bounds.min.z);
    let foot = Plane { origin: foot, right: Vec3::X * point, down: lean * Vec3::NEG_Y * point };
    let in_line =
        labels.iter().map(|&corner| foot.behind(corner, onlooker.eye())).filter(|at| at.x.abs() < size.x / 2.0);
    let gap = in_line.map(|at| -at.y).fold(0.0, f32::max).min(MOST_LIFT * 2.0) + SIGN_GAP;
    let board = Plane { origin: foot.at(-Vec2::new(size.x / 2.0, size.y + gap)), ..foot };
    board.patch(&mut body.solid, Rect { min: Vec2::ZERO, max: size }, palette::PAPER);
    // The others only dim what is behind words.
    for (rect, colour) in patches.into_iter().filter(|(_, colour)| colour.faded(1.0) != palette::BACKGROUND) {
        board.lifted(LAYER).patch(&mut body.solid, rect, colour);
    }
    for text in &texts {
        board.lifted(LAYER).write(&mut body.veil, text, texture);
    }
    body
}
