package io.gangway.cli.command;

import io.gangway.Store;
import io.gangway.StoreException;
import io.gangway.cli.cleanup.Cleanup;
import io.gangway.cli.cleanup.NewFiles;
import io.gangway.cli.dump.DumpReader;
import io.gangway.cli.dump.Loader;
import io.gangway.cli.text.Fields;
import io.gangway.cli.text.Progress;
import io.gangway.cli.text.Terminal;
import io.gangway.engine.admin.Admin;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessMode;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        description = {
            "Read a dump into new or empty tables.",
            "Creates the store if there is none. A bad line, or Ctrl-C, takes the whole load back."
        },
        footerHeading = "%nFormat:%n",
        footer = {
            "One JSON object a line. Declare each table before its entries:",
            "  {\"table\":\"accounts\",\"keys\":\"STRING\",\"values\":\"LONG\"}",
            "  {\"table\":\"accounts\",\"key\":\"ada\",\"value\":90}",
            "  {\"table\":\"accounts\",\"key\":\"b\",\"value\":5,\"expires\":\"2040-01-01T00:00:00Z\"}",
            "  {\"sequence\":\"ids\",\"next\":1000}",
            "STRING, UUID and BYTES take a string, LONG and INT a number, TUPLE an array,",
            "and any codec takes {\"base64\":\"...\"}. JSON as a value goes in a string."
        })
final class LoadCommand extends ReportAction {
    @Mixin
    Location location = new Location();

    @Parameters(index = "1", paramLabel = "FILE", description = "The dump, plain or gzip; - for standard input.")
    Path file = Path.of("");

    @Mixin
    Archiving archiving = new Archiving();

    @Override
    Fields report(Terminal terminal) throws IOException {
        Path directory = location.directory;
        try (InputStream in = file.toString().equals("-") ? terminal.in : open(file);
                Progress progress = Progress.start(terminal, "Loading");
                Cleanup cleanup = new Cleanup()) {
            boolean isNew = Admin.lacksStore(directory);
            NewFiles files = NewFiles.from(directory);
            Store store = Location.open(directory, archiving.optionsFor(directory));
            if (isNew) {
                cleanup.add(files);
            }
            cleanup.add(store::close);
            files.made();
            Loader loader = new Loader(store, progress::add);
            cleanup.add(() -> close(loader, terminal, isNew));
            DumpReader.read(in, loader);
            Fields report = loader.finish();
            files.keep();
            return report;
        }
    }

    /** The JDK's channel streams ask a file for its position, which a pipe does not have. */
    private static InputStream open(Path file) throws IOException {
        file.getFileSystem().provider().checkAccess(file, AccessMode.READ);
        return new FileInputStream(file.toFile());
    }

    private static void close(Loader loader, Terminal terminal, boolean isNew) {
        try {
            loader.close();
        } catch (StoreException e) {
            if (!isNew) {
                terminal.warn("The load could not be taken back, so its tables are partly filled: " + e.getMessage());
            }
        }
    }
}
