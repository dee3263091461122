/** What the integrations share. Nothing here is for users. */
@NullMarked
package io.gangway.twophase.spi;

import org.jspecify.annotations.NullMarked;
