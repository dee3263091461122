package io.gangway.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Holds every Java block of every Markdown file to be, verbatim, a marked region of one of the tests beside this. */
class SnippetsTest {
    private static final Pattern BLOCK = Pattern.compile(
            "^[ >]*(?<fence>`{3,}|~{3,}) *java\\b[^\n]*\n(?<code>.*?)\n[ >]*\\k<fence>",
            Pattern.MULTILINE | Pattern.DOTALL | Pattern.CASE_INSENSITIVE);
    private static final Pattern REGION = Pattern.compile(
            "^ *// snippet begin[s]\n(?<code>.*?)\n *// snippet end[s]$", Pattern.MULTILINE | Pattern.DOTALL);

    private record Snippet(Path file, String code) {}

    @Test
    void everyBlockOfTheManualIsRunByATest() throws IOException {
        assertEachIsAmong(blocks(), regions(), "a marked region of a test in tests/manual");
    }

    @Test
    void everyMarkedRegionIsStillInTheManual() throws IOException {
        assertEachIsAmong(regions(), blocks(), "a Java block of the manual");
    }

    private static void assertEachIsAmong(List<Snippet> snippets, List<Snippet> others, String what) {
        List<String> known = others.stream().map(Snippet::code).toList();
        assertThat(snippets).isNotEmpty();
        for (Snippet snippet : snippets) {
            assertThat(known)
                    .withFailMessage("This code in %s is not %s:%n%s", snippet.file(), what, snippet.code())
                    .contains(snippet.code());
        }
    }

    private static List<Snippet> blocks() throws IOException {
        return find("checkout", ".md", BLOCK);
    }

    private static List<Snippet> regions() throws IOException {
        return find("snippets", "Test.java", REGION);
    }

    private static List<Snippet> find(String rootProperty, String suffix, Pattern pattern) throws IOException {
        Path root = Path.of(System.getProperty(rootProperty)).normalize();
        List<Snippet> found = new ArrayList<>();
        Files.walkFileTree(root, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
                String name = root.relativize(directory).getFileName().toString();
                return name.equals("target") || name.startsWith(".")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (file.toString().endsWith(suffix)) {
                    var matcher = pattern.matcher(Files.readString(file).replace("\r\n", "\n"));
                    while (matcher.find()) {
                        found.add(new Snippet(file, matcher.group("code").stripIndent()));
                    }
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }
}
