//! Not read yet.

use super::Format;

pub(super) const FORMAT: Format = Format {
    name: "otf2",
    about: "otf2",
    recognises: |_| false,
    recognises_in_folder: None,
    has_a_file_per_process: false,
    takes_time_unit: false,
    read: |_, _| Ok(()),
};
