//! A shot as a binary glTF model.
//!
//! Nothing in it is lit. The window's shading is baked into the colours of vertices, so they match the legend in any
//! viewer.

mod document;
mod mesh;
mod solids;
mod stage;
mod texture;
mod veils;
mod words;

use std::io::Write;

use glam::{Affine3A, Vec3};
use serde_json::{Value, json};

use self::document::Document;
use self::mesh::Body;
use self::texture::Texture;
use crate::run::Result;
use crate::scene::{Lens, Placed, Pose, Shot, Viewport};
use crate::views::{Aabb, Caption, Drawing, palette};

/// The longest side of the model, so that it stands on a table.
const METRES: f32 = 1.0;

/// What lines and words, which keep their size on a screen, are sized and turned for.
#[derive(Clone, Copy)]
struct Onlooker {
    lens: Lens,
    /// The place of the drawing that is looked at.
    placed: Placed,
}

impl Onlooker {
    /// In the drawing's units.
    fn eye(&self) -> Vec3 {
        self.placed.transform.inverse().transform_point3(self.lens.pose.eye())
    }

    /// The length of a point of the screen, in the drawing's units.
    fn point(&self) -> f32 {
        self.lens.pose.span / self.lens.viewport.free().y / self.placed.scale()
    }
}

/// A node, and the named meshes in it.
struct Group {
    name: String,
    placed: Placed,
    parts: Vec<(&'static str, Body)>,
}

impl Group {
    /// `near` sizes its marks and labels, and `far` its sign.
    fn of_exhibit(drawing: &Drawing, near: Onlooker, far: Onlooker, texture: &mut Texture) -> Self {
        let mut marks = Body::default();
        solids::add(&mut marks.solid, drawing);
        veils::add(&mut marks.veil, drawing, &near);
        words::inscribe(&mut marks.veil, &drawing.inscriptions, texture);
        let labels = words::labels(drawing, &near, texture);
        let sign = words::sign(&drawing.caption, &labels.solid.positions, &far, texture);
        let parts = vec![("Marks", marks), ("Labels", labels), ("Title and legend", sign)];
        Self { name: drawing.caption.title.clone(), placed: far.placed, parts }
    }

    /// Around its room and all that is solid, in the world.
    fn bounds(&self) -> Option<Aabb> {
        let corners = self.parts.iter().filter_map(|(_, body)| body.solid.bounds()).flat_map(Aabb::corners);
        around(corners.map(|corner| self.placed.transform.transform_point3(corner)).chain(self.placed.corners()))
    }
}

fn around(points: impl Iterator<Item = Vec3>) -> Option<Aabb> {
    points.map(|point| Aabb { min: point, max: point }).reduce(Aabb::union)
}

fn bounds_of(groups: &[Group]) -> Aabb {
    groups.iter().filter_map(Group::bounds).reduce(Aabb::union).unwrap_or(Aabb::standing(Vec3::ONE))
}

/// The exhibits, the words of a tour above them, and the stage under them.
fn groups(shot: &Shot, texture: &mut Texture) -> Vec<Group> {
    let corners: Vec<_> = shot.drawings.iter().flat_map(|(placed, _)| placed.corners()).collect();
    let viewport = Viewport::whole(shot.viewport.size);
    let overview = Lens::new(shot.pose.framing(&corners, &viewport), viewport);
    let mut groups = Vec::new();
    for &(placed, ref drawing) in &shot.drawings {
        let near = if drawing.is_entered() { Lens::new(shot.pose, shot.viewport) } else { overview };
        let [near, far] = [near, overview].map(|lens| Onlooker { lens, placed });
        groups.push(Group::of_exhibit(drawing, near, far, texture));
    }
    let over_all = |groups: &[Group]| Onlooker {
        lens: overview,
        placed: Placed { bounds: bounds_of(groups), ..Placed::default() },
    };
    let group = |name: &str, part, Onlooker { placed, .. }, body| Group {
        name: name.to_owned(),
        placed,
        parts: vec![(part, body)],
    };
    if let Some(subtitle) = &shot.subtitle {
        let lines = vec![(subtitle.caption.replace('`', ""), palette::TEXT)];
        let title =
            if subtitle.title.is_empty() { format!("Stop {}", subtitle.stop + 1) } else { subtitle.title.clone() };
        let caption = Caption { title, lines, ..Caption::default() };
        let onlooker = over_all(&groups);
        groups.push(group("Tour", "Caption", onlooker, words::sign(&caption, &[], &onlooker, texture)));
    }
    let onlooker = over_all(&groups);
    groups.push(group("Stage", "Floor and walls", onlooker, stage::around(&onlooker)));
    groups
}

fn placement(transform: Affine3A) -> Value {
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    json!({"scale": scale, "rotation": rotation.normalize(), "translation": translation})
}

/// The node of a camera at `pose`, in a model that `to_metres` has scaled and moved.
fn camera(document: &mut Document, name: &str, pose: Pose, viewport: Viewport, to_metres: Affine3A) -> usize {
    let distance = pose.distance() * to_metres.matrix3.x_axis.x;
    let lens = json!({
        "yfov": pose.field.to_radians(),
        "aspectRatio": viewport.free().x / viewport.free().y,
        "znear": (distance / 20.0).max(distance - 2.0 * METRES),
        "zfar": distance + 4.0 * METRES,
    });
    let camera = document.push("cameras", json!({"name": name, "type": "perspective", "perspective": lens}));
    let eye = to_metres.transform_point3(pose.eye());
    document.push("nodes", json!({"name": name, "camera": camera, "translation": eye, "rotation": pose.rotation()}))
}

/// Writes `shot` as a `.glb` file, with `title` as the name of its root.
pub fn write_model(shot: &Shot, title: &str, file: impl Write) -> Result<()> {
    let mut texture = Texture::default();
    let groups = groups(shot, &mut texture);
    let all = bounds_of(&groups);
    let scale = Affine3A::from_scale(Vec3::splat(METRES / (all.max - all.min).max_element()));
    let to_metres = scale * Affine3A::from_translation(-all.centre().with_y(all.min.y));

    let on_stage = groups.split_last().map_or(&[][..], |(_, others)| others);
    let corners: Vec<_> = on_stage.iter().filter_map(Group::bounds).flat_map(Aabb::corners).collect();
    let whole = shot.pose.framing(&corners, &shot.viewport);

    let mut document = Document::new(&texture)?;
    let mut children = Vec::new();
    for Group { name, placed, parts } in groups {
        let parts: Vec<_> = parts.into_iter().filter_map(|(name, body)| document.body(name, body)).collect();
        children.push(document.parent(&name, placement(placed.transform), &parts));
    }
    let roots = [
        document.parent(title, placement(to_metres), &children),
        camera(&mut document, "Camera", shot.pose, shot.viewport, to_metres),
        camera(&mut document, "Whole model", whole, shot.viewport, to_metres),
    ];
    document.push("scenes", json!({"name": title, "nodes": roots}));
    document.write(file)
}
