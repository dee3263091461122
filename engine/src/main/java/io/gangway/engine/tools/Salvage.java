package io.gangway.engine.tools;

import io.gangway.engine.admin.Salvage.Result;
import java.nio.file.Path;
import java.util.function.LongConsumer;

/** Forwards to {@link io.gangway.engine.admin.Salvage}, since release 0.1.0 had no other way to salvage from code. */
public final class Salvage {
    private Salvage() {}

    public static Result run(Path source, Path target, LongConsumer progress) {
        return io.gangway.engine.admin.Salvage.run(source, target, progress);
    }
}
