//! Draws what each camera has been given, in a pass of the `Core3d` schedule.

use std::sync::Arc;

use bevy::core_pipeline::core_3d::main_transparent_pass_3d;
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};
use bevy::render::renderer::{RenderContext, RenderQueue, ViewQuery};
use bevy::render::view::{ViewDepthTexture, ViewTarget};

use super::{Painter, Picture, Target};
use crate::scene::immersion::{Area, Form, Rig, Sight};

/// What a camera shows in this frame.
#[derive(Component, Clone, ExtractComponent)]
pub(in crate::app) struct Canvas {
    picture: Arc<Picture>,
    sights: Vec<Sight>,
    /// The screens of a display share one picture, and the main window has another.
    is_of_display: bool,
}

impl Canvas {
    /// The output of `rig` with this `index`.
    pub fn new(picture: Arc<Picture>, rig: &Rig, index: usize) -> Self {
        Self { sights: rig.sights(&picture.head, index), picture, is_of_display: matches!(rig.form, Form::Display(_)) }
    }
}

pub(in crate::app) fn plugin(app: &mut App) {
    let pass = draw_marks.in_set(Core3dSystems::MainPass).after(main_transparent_pass_3d);
    app.add_plugins(ExtractComponentPlugin::<Canvas>::default()).sub_app_mut(RenderApp).add_systems(Core3d, pass);
}

fn draw_marks(
    view: ViewQuery<(&ViewTarget, &ViewDepthTexture, &Canvas)>,
    queue: Res<RenderQueue>,
    mut painters: Local<[Option<Painter>; 2]>,
    mut context: RenderContext,
) {
    let (target, depth, canvas) = view.into_inner();
    let painter = painters[usize::from(canvas.is_of_display)]
        .get_or_insert_with(|| Painter::new(context.render_device().wgpu_device(), &queue));
    let colour = target.get_color_attachment();
    // While a window is resized, its texture may be smaller than the picture was made for.
    let whole = Area::whole(UVec2::new(depth.texture.width(), depth.texture.height()));
    let sights: Vec<_> = canvas.sights.iter().filter_map(|sight| sight.within(whole)).collect();
    let target = Target { colour: colour.view, resolved: colour.resolve_target, depth: depth.view() };
    painter.draw(context.command_encoder(), &target, &canvas.picture, &sights);
}
