package io.gangway.jmh.data;

import io.gangway.jmh.engines.Database;
import io.gangway.jmh.engines.Engine;
import io.gangway.jmh.engines.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The directory that measurements work in. It keeps templates: stores that are loaded once, and copied for each trial.
 * One measurement at a time.
 */
public record Workspace(Path root) {
    /** The system property that names the directory. */
    public static final String PROPERTY = "gangway.benchmarks.dir";

    /** The jar or directory that these classes come from, in the module's build directory. */
    public static final Path CODE = Path.of(URI.create(
            Workspace.class.getProtectionDomain().getCodeSource().getLocation().toString()));

    /** Fills an empty directory. */
    public interface Loader {
        void load(Path directory) throws Exception;
    }

    public static Workspace fromProperty() {
        String root = System.getProperty(PROPERTY);
        return new Workspace(root == null ? CODE.resolveSibling("data") : Path.of(root));
    }

    /** Returns a new, empty directory, which the caller deletes. */
    public Path newDirectory() throws IOException {
        return Files.createTempDirectory(Files.createDirectories(root), "trial-");
    }

    /** Returns a new copy of a template, which the caller deletes. */
    public Path copyOf(Path template) throws IOException {
        Path copy = newDirectory();
        Directories.copy(template, copy);
        return copy;
    }

    /** Returns a closed store that holds a data set. It was loaded in key order, which suits every engine best. */
    public Path template(Engine engine, Dataset data) throws Exception {
        return template(engine, data.keys() + "x" + data.valueBytes(), directory -> {
            if (engine != Engine.BARE) {
                try (Database database = engine.format().open(directory, Settings.DEFAULT)) {
                    data.write(database.session(), Dataset.Order.SORTED, 0);
                }
                // Recovers what the engine left in its log, so that no trial starts with that work.
                engine.format().open(directory, Settings.DEFAULT).close();
            }
        });
    }

    /** Returns a named template, loading it if it is absent, incomplete, or from another build of Gangway. */
    public Path template(Engine engine, String name, Loader loader) throws Exception {
        Path template = root.resolve("template-" + engine.format() + "-" + name);
        Path receipt = root.resolve(template.getFileName() + ".loaded");
        String build = engine.format() == Engine.GANGWAY
                ? Files.getLastModifiedTime(CODE).toString()
                : "peer";
        if (!Files.isDirectory(template)
                || !Files.exists(receipt)
                || !Files.readString(receipt).equals(build)) {
            System.err.println("Loading " + template.getFileName());
            Files.deleteIfExists(receipt);
            Directories.delete(template);
            loader.load(Files.createDirectories(template));
            Files.writeString(receipt, build);
        }
        return template;
    }
}
