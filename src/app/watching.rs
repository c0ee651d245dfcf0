//! Opens a scene file again whenever it is saved.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use bevy::prelude::*;

use super::loading::Loading;
use super::pace::Waker;
use super::{Shown, Trouble};

/// Looking is the one way that also works on network file systems, and through an editor's renaming.
const LOOKS_EVERY: Duration = Duration::from_millis(250);

type Stamp = (SystemTime, u64);

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

struct Watched {
    path: PathBuf,
    read: Option<Stamp>,
    seen: Option<Stamp>,
    has_changed: bool,
}

/// The file that the scene came from.
#[derive(Resource, Clone, Default)]
pub(super) struct Watch(Arc<Mutex<Option<Watched>>>);

impl Watch {
    fn lock(&self) -> MutexGuard<'_, Option<Watched>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Watches `path`, as it is now, in place of any other.
    pub fn follow(&self, path: Option<PathBuf>) {
        *self.lock() = path.map(|path| Watched { read: stamp(&path), seen: None, has_changed: false, path });
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.lock().as_ref().map(|watched| watched.path.clone())
    }

    /// A change counts once it has held for two looks, so that a half-written file is not read.
    fn look(&self) -> bool {
        let Some(watched) = &mut *self.lock() else { return false };
        let now = stamp(&watched.path);
        if std::mem::replace(&mut watched.seen, now) == now && now.is_some() && now != watched.read {
            (watched.read, watched.has_changed) = (now, true);
        }
        watched.has_changed
    }
}

pub(super) fn plugin(app: &mut App) {
    let start = |watch: Res<Watch>, waker: Res<Waker>| {
        let (watch, waker) = (watch.clone(), waker.clone());
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(LOOKS_EVERY);
                if watch.look() {
                    waker.wake();
                }
            }
        });
    };
    app.init_resource::<Watch>().add_systems(Startup, start).add_systems(Update, reload);
}

fn reload(watch: Res<Watch>, shown: If<Res<Shown>>, mut loading: ResMut<Loading>, mut trouble: ResMut<Trouble>) {
    let Some(watched) = &mut *watch.lock() else { return };
    if std::mem::take(&mut watched.has_changed) {
        loading.reload(&watched.path, &shown, &mut trouble);
    }
}
