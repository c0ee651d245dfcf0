//! Where the nodes of a cone tree hang.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

use super::pruning::Node;

/// How far the tree reaches from its axis, however it is turned.
pub const RADIUS: f32 = 68.0;
pub const HEIGHT: f32 = 62.0;
/// Cones of different levels cannot meet, so a callee's cone needs less room in its ring than it is wide.
const OVERHANG: f32 = 0.5;

/// The leading branch stands this far right of the very front, so that it hides nothing behind it.
const FRONT: f32 = 0.55;

#[derive(Clone, Copy, Default)]
pub struct Hanging {
    pub at: Vec3,
    /// Whether it hangs left of its parent.
    pub is_left: bool,
    /// The middle of the ring of its children, its radius, and the angle at which it begins.
    pub base: Vec3,
    pub radius: f32,
    pub phase: f32,
    /// How many threads its cone needs, which is the same however the tree is turned.
    pub threads: u16,
}

/// The point of a level ring at an `angle` from its front.
pub fn around(middle: Vec3, radius: f32, angle: f32) -> Vec3 {
    middle + Vec3::new(angle.sin(), 0.0, angle.cos()) * radius
}

/// Hangs `nodes`, which have these `shares` of the time. Each ring turns the child that `leads` to the front.
pub fn hang(nodes: &[Node], shares: &[f32], leads: impl Fn(&Node) -> bool) -> Vec<Hanging> {
    let mut hung = vec![Hanging::default(); nodes.len()];
    let (mut rooms, mut reaches) = (vec![0.0_f32; nodes.len()], vec![0.0_f32; nodes.len()]);
    for (index, node) in nodes.iter().enumerate().rev() {
        let most = |values: &[f32]| node.children.iter().map(|&child| values[child]).fold(0.0, f32::max);
        let ring = node.children.iter().map(|&child| rooms[child]).sum::<f32>() / PI;
        let radius = if node.children.len() > 1 { ring.max(most(&rooms) * 0.8) } else { 0.0 };
        reaches[index] = radius + most(&reaches);
        rooms[index] = (radius + most(&rooms) * OVERHANG).max(most(&rooms)).max(1.0 + 2.0 * shares[index].sqrt());
        hung[index].radius = radius;
    }
    let levels = nodes.iter().map(|node| node.level).max().unwrap_or(0);
    // A level at which nothing branches needs little height.
    let weight =
        |level: usize| if nodes.iter().any(|node| node.level == level && node.children.len() > 1) { 1.0 } else { 0.6 };
    let (weights, scale) = ((0..levels).map(weight).collect::<Vec<f32>>(), RADIUS / reaches[0].max(1.0));
    let drop = HEIGHT / weights.iter().sum::<f32>().max(1.0);
    hung[0].at = Vec3::Y * HEIGHT;
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| !node.children.is_empty()) {
        let all: f32 = node.children.iter().map(|&child| rooms[child]).sum();
        let angles = node.children.iter().scan(0.0, |passed, &child| {
            *passed += rooms[child];
            Some((child, (*passed - rooms[child] / 2.0) / all * TAU))
        });
        let angles: Vec<_> = angles.collect();
        // Other rings turn their longest child outwards.
        let (at, lead) = (hung[index].at, angles.iter().find(|(child, _)| leads(&nodes[*child])));
        let phase = lead.map_or(at.x.atan2(at.z) + FRONT - angles[0].1, |lead| FRONT - lead.1);
        let (base, radius) = (at - Vec3::Y * drop * weights[node.level], hung[index].radius * scale);
        hung[index] = Hanging { base, radius, phase, threads: (radius * 8.0).clamp(20.0, 400.0) as u16, ..hung[index] };
        for (child, angle) in angles {
            hung[child].at = around(base, radius, phase + angle);
            hung[child].is_left = if radius > 0.0 { hung[child].at.x < base.x } else { hung[index].is_left };
        }
    }
    widened(hung)
}

/// Rings seldom all turn outwards, and the tree grows into the room that they leave.
fn widened(mut hung: Vec<Hanging>) -> Vec<Hanging> {
    let reach = hung.iter().map(|each| each.at.with_y(0.0).length() + each.radius).fold(1.0, f32::max);
    let factor = RADIUS / reach;
    let stretch = Vec3::new(factor, 1.0, factor);
    for each in &mut hung {
        (each.at, each.base, each.radius) = (each.at * stretch, each.base * stretch, each.radius * factor);
    }
    hung
}
