//! `tracescape [TRACE]...`

use super::scene_options::SceneOptions;
use super::terminal;
use crate::app::{self, Opening};

#[derive(clap::Args)]
pub(super) struct Explore {
    #[command(flatten)]
    options: SceneOptions,
}

impl Explore {
    pub fn run(self) -> anyhow::Result<()> {
        let Self { options } = self;
        app::explore(Opening {
            scene: options.scene()?,
            is_demo: options.is_demo(),
            finish: Box::new(move |scene, subject| {
                terminal::note_repairs_of_each(&subject.runs());
                options.fit(scene, subject)
            }),
        })
    }
}
