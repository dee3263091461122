/** A store as an XA resource. Start at {@link io.gangway.twophase.ResourceManager}. */
@NullMarked
package io.gangway.twophase;

import org.jspecify.annotations.NullMarked;
