/** Reading: layers over the tree as one consistent view, and the pins that keep an old one readable. */
@NullMarked
package io.gangway.engine.view;

import org.jspecify.annotations.NullMarked;
