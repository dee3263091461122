package io.gangway.connector;

import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads Gangway's classes ahead of need. Open Liberty may delete an adapter's jars before it stops the adapter, and
 * closing a store runs code that nothing has needed before.
 *
 * <p>No portable call lists a server's jars, so this follows the names that stand as text in each class file.
 */
final class Preloading {
    private static final Pattern CLASS_NAME = Pattern.compile("io/gangway/[\\w/$]+");

    private final ClassLoader loader;
    private final Set<String> seen = new HashSet<>();

    private Preloading(ClassLoader loader) {
        this.loader = loader;
    }

    /** Loads, and does not initialize, every class of Gangway's that a class can reach. */
    static void loadAllUsedBy(Class<?> root) {
        new Preloading(root.getClassLoader()).load(root.getName().replace('.', '/'));
    }

    private void load(String name) {
        if (!seen.add(name)) {
            return;
        }
        try {
            Class.forName(name.replace('/', '.'), false, loader);
            for (Matcher used = CLASS_NAME.matcher(text(name)); used.find(); ) {
                load(used.group());
            }
        } catch (IOException | ClassNotFoundException | LinkageError e) {
            // It may build on an optional library. One that is needed fails again where it is used.
            System.getLogger(Preloading.class.getName()).log(Level.DEBUG, "Did not preload " + name, e);
        }
    }

    private String text(String name) throws IOException {
        try (InputStream file = loader.getResourceAsStream(name + ".class")) {
            return file == null ? "" : new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
        }
    }
}
