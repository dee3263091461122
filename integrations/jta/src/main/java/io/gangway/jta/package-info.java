/** A store in Jakarta transactions. Start at {@link io.gangway.jta.JtaResource}. */
@NullMarked
package io.gangway.jta;

import org.jspecify.annotations.NullMarked;
