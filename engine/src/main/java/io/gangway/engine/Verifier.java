package io.gangway.engine;

import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeChecker;
import io.gangway.engine.view.Pin;
import io.gangway.engine.view.Views;
import io.gangway.wal.core.Log;
import java.io.IOException;

/** Reads everything that a store has on disk, and throws at the first damage. Commits and checkpoints go on. */
final class Verifier {
    private Verifier() {}

    static void verify(PageStore pages, Log log, Views views, Runnable checkOpen) throws IOException {
        pages.verifyRoot();
        try (Pin pin = views.pin(Pin.Use.MAINTENANCE)) {
            Manifest manifest = pages.readManifest(pin.view().root().location());
            TreeChecker.check(Tree.of(pages.reader(), manifest), pages.readMap(manifest), checkOpen);
        }
        log.verify(checkOpen);
    }
}
