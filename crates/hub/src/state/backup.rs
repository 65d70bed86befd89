//! One file out, one file in.

use std::{fs, io, path::Path};

use confero_store::StoreError;

use super::State;
use crate::HubError;

impl State {
    /// Writes a consistent copy to a new file, also while the hub serves. The copy holds the hub's private keys.
    pub fn backup(&self, to: &Path) -> Result<(), HubError> {
        let name = std::path::absolute(to)?.into_os_string().into_string();
        let name = name.map_err(|_| HubError::Input(format!("the name {} is not UTF-8", to.display())))?;
        let file = confero_store::create_private(to)?;
        self.database.execute("VACUUM INTO ?", [name]).inspect_err(|_| drop(fs::remove_file(to)))?;
        Ok(file.sync_all()?)
    }

    /// Makes `folder`, which must hold no hub, the hub that `from` is a backup of.
    pub fn restore(from: &Path, folder: &Path) -> Result<Self, HubError> {
        let path = Self::vacant_path(folder)?;
        let mut source = fs::File::open(from).map_err(StoreError::at(from))?;
        let mut copy = confero_store::create_private(&path)?;
        let copied = io::copy(&mut source, &mut copy).and_then(|_| copy.sync_all()).map_err(StoreError::at(from));
        drop(copy);
        let open = || {
            copied?;
            let state = Self::open(folder).map_err(|error| match error {
                HubError::Store(StoreError::Newer { .. }) => error,
                _ => HubError::Input(format!("{} is not a whole backup of a hub", from.display())),
            })?;
            state.publish_authority().map(|()| state)
        };
        open().inspect_err(|_| drop(fs::remove_file(&path)))
    }
}
