package io.gangway.engine.admin;

import io.gangway.engine.Engine;
import io.gangway.engine.batch.MalformedException;
import io.gangway.engine.page.Manifest;
import io.gangway.engine.page.PageStore;
import io.gangway.engine.run.Runs;
import io.gangway.engine.tree.Tree;
import io.gangway.engine.tree.TreeChecker;
import io.gangway.engine.view.Pin;
import io.gangway.io.DamageException;
import io.gangway.io.Disk;
import java.io.IOException;

/** Reads everything that a store has on disk, and throws at the first damage. Commits and checkpoints go on. */
final class Verifier {
    private Verifier() {}

    static void verify(Engine engine) throws IOException {
        PageStore pages = engine.pages();
        pages.verifyRoot();
        try (Pin pin = engine.state().views().pin(Pin.Use.MAINTENANCE)) {
            Manifest manifest = pages.readManifest(pin.view().root().location());
            TreeChecker checker =
                    new TreeChecker(pages.reader(), pages.readMap(manifest), () -> engine.maintained(Disk.BLOCK_BYTES));
            checker.check(Tree.of(pages.reader(), manifest), key -> true);
            new Runs(pages.reader(), manifest).check(checker);
            checker.checkAllReached();
        }
        engine.log().verify(engine::checkOpen);
        try {
            engine.state().catalog().checkDistinct();
        } catch (MalformedException e) {
            throw new DamageException(engine.settings().directory(), 0, "the store " + e.getMessage());
        }
    }
}
