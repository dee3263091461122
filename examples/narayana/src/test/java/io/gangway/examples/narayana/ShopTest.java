package io.gangway.examples.narayana;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ShopTest {
    @Test
    void anOrderBeyondTheStockIsInNeitherResource() throws Exception {
        // Derby holds its files until the JVM ends.
        Path directory = Files.createTempDirectory(Path.of("target"), "shop");
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        PrintStream console = System.out;
        System.setOut(new PrintStream(output, true));
        try {
            Shop.main(new String[] {directory.toString()});
        } finally {
            System.setOut(console);
        }

        assertThat(output.toString().lines())
                .containsExactly("Ordered 2 of rope.", "Cannot order 2 of rope.", "In stock: 1. Ordered: 2.");
        assertThat(directory.resolve("narayana/ShadowNoFileLockStore/defaultStore"))
                .as("Narayana's log of decisions")
                .isDirectory();
    }
}
