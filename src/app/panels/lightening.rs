//! The panels in the light theme. They are laid out in the dark one, and recoloured as the world is.

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use bevy_egui::egui::ecolor::{gamma_u8_from_linear_f32, linear_f32_from_gamma_u8};
use bevy_egui::egui::epaint::{Primitive, WHITE_UV};
use bevy_egui::{EguiPostUpdateSet, EguiRenderOutput};

use crate::app::Shown;
use crate::views::palette::Colour;

pub(super) fn plugin(app: &mut App) {
    let is_light = |shown: Option<Res<Shown>>| shown.is_some_and(|shown| !shown.scene.theme.is_dark());
    app.add_systems(PostUpdate, recolour.after(EguiPostUpdateSet::ProcessOutput).run_if(is_light));
}

fn recolour(mut output: Single<&mut EguiRenderOutput>, shown: Res<Shown>) {
    let theme = shown.scene.theme;
    for job in &mut output.paint_jobs {
        let Primitive::Mesh(mesh) = &mut job.primitive else { continue };
        for vertex in &mut mesh.vertices {
            let dark = Colour(vertex.color.to_srgba_unmultiplied());
            let Colour([red, green, blue, alpha]) =
                if vertex.uv == WHITE_UV { theme.shown(dark) } else { theme.written(dark) };
            // `bevy_egui` blends light, so white that was premultiplied in sRGB would turn grey.
            let faded = |value| gamma_u8_from_linear_f32(linear_f32_from_gamma_u8(value) * f32::from(alpha) / 255.0);
            vertex.color = Color32::from_rgba_premultiplied(faded(red), faded(green), faded(blue), alpha);
        }
    }
}
