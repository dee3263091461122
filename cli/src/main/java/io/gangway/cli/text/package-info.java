/** What the tool prints and parses: the terminal, JSON, units, and the encodings of keys and values. */
@NullMarked
package io.gangway.cli.text;

import org.jspecify.annotations.NullMarked;
