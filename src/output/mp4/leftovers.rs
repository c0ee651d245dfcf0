//! The processes and folders that would outlive a run that is ended by a signal.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempDir;

const POLL: Duration = Duration::from_millis(20);

struct Leftovers {
    /// A `Process` is an index into these, and takes its own out when it is dropped.
    children: Vec<Option<Child>>,
    folders: Vec<PathBuf>,
}

fn leftovers() -> MutexGuard<'static, Leftovers> {
    static ALL: Mutex<Leftovers> = Mutex::new(Leftovers { children: Vec::new(), folders: Vec::new() });
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn end(child: &mut Option<Child>) {
    if let Some(mut child) = child.take() {
        _ = child.kill();
        _ = child.wait();
    }
}

/// Ends every ffmpeg that was started and removes its files, for a process about to be ended.
pub fn abandon_encoders() {
    let mut all = leftovers();
    all.children.iter_mut().for_each(end);
    for folder in &all.folders {
        _ = std::fs::remove_dir_all(folder);
    }
    // The lock stays shut, so that nobody starts another, or reports this as ffmpeg's failure.
    std::mem::forget(all);
}

/// A temporary folder.
pub(super) struct Folder(TempDir);

impl Folder {
    pub fn new() -> io::Result<Self> {
        let mut all = leftovers();
        let folder = TempDir::with_prefix("tracescape-")?;
        all.folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        leftovers().folders.retain(|folder| folder != self.path());
    }
}

/// A child process, which ends when this is dropped.
pub(super) struct Process(usize);

impl Process {
    /// The command is used up, since it holds the child's ends of pipes.
    pub fn start(mut command: Command) -> io::Result<Self> {
        let mut all = leftovers();
        all.children.push(Some(command.spawn()?));
        Ok(Self(all.children.len() - 1))
    }

    /// It polls, as waiting with the lock held would keep Ctrl-C waiting too.
    pub fn wait(self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = leftovers().children[self.0].as_mut().map_or(Ok(None), Child::try_wait)? {
                return Ok(status);
            }
            std::thread::sleep(POLL);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&mut leftovers().children[self.0]);
    }
}
