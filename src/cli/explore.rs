//! `tracescape [TRACE]...`

use super::immersion_options::ImmersionOptions;
use super::scene_options::SceneOptions;
use super::terminal;
use crate::app::{self, Opening};

#[derive(clap::Args)]
pub(super) struct Explore {
    #[command(flatten)]
    options: SceneOptions,
    #[command(flatten)]
    immersion: ImmersionOptions,
}

impl Explore {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { options, immersion } = self;
        let screens = immersion.screens()?;
        let opening = Opening {
            scene: options.scene()?,
            is_demo: options.is_demo(),
            finish: Box::new(move |scene, subject| {
                terminal::note_repairs_of_each(&subject.runs());
                options.fit(scene, subject)
            }),
        };
        app::explore(opening, immersion.stereo(), screens)
    }
}
