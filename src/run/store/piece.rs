//! A chunk that is checked the first time that it is used.

use std::sync::atomic::{AtomicBool, Ordering};

use super::StoreFile;
use super::file::Chunk;
use crate::run::{Nanos, Result};

pub(in crate::run) struct Piece {
    pub(super) chunk: Chunk,
    checked: AtomicBool,
}

impl Piece {
    pub(super) fn new(chunk: Chunk) -> Self {
        Self { chunk, checked: AtomicBool::new(false) }
    }

    pub fn rows(&self) -> u32 {
        self.chunk.header.rows
    }

    pub fn until(&self) -> Nanos {
        self.chunk.header.until
    }

    /// Its bytes in `file`, once their checksum has passed and they have proved to be sound.
    #[inline]
    pub fn payload<'a>(&self, file: &'a StoreFile, is_sound: impl FnOnce(&[u8]) -> bool) -> Result<&'a [u8]> {
        if !self.checked.load(Ordering::Relaxed) {
            if !is_sound(file.verified(&self.chunk)?) {
                return Err(self.chunk.damaged("a chunk contradicts itself"));
            }
            self.checked.store(true, Ordering::Relaxed);
        }
        Ok(&file.bytes[self.chunk.payload()])
    }
}
