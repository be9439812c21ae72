package outbox.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.body.Body;

class LineShapeTest {
    @Test
    void aLineHasTheSameShapeWhereverItIsCutIntoPieces() {
        assertShape("{a}", "0-3 {}");
        assertShape("\0\0{a b}\0", "2-7 {}");
        assertShape(" \t[1, ", "0-6 [, indented");
        assertShape("\0 [ \0", "1-4 [[ indented lone");
        assertShape("[[", "0-2 [[");
        assertShape("a\0\0b", "0-4 ab innerZero");
        assertShape("{\0 ", "0-3 {{ innerZero lone");
        assertShape("\0 \t", "1-3 blank");
        assertShape("\0\0", "0-0 blank");
    }

    private static void assertShape(String line, String expected) {
        for (int cut = 0; cut <= line.length(); cut++) {
            Body pieces = Body.join(List.of(Body.of(line.substring(0, cut)), Body.of(line.substring(cut))));
            assertThat(describe(LineShape.of(pieces))).as("cut at " + cut).isEqualTo(expected);
        }
    }

    private static String describe(LineShape shape) {
        return shape.start + "-" + shape.end + " "
                + (shape.isBlank() ? "blank" : "" + (char) shape.first + (char) shape.last)
                + (shape.indented ? " indented" : "")
                + (shape.innerZero ? " innerZero" : "")
                + (shape.isLoneBracket() ? " lone" : "");
    }
}
