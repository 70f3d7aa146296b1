{# The DrawingML of text, tables and charts. `emu` and `hundredths` turn points into the file's units. #}
{% macro fill(paint) %}
<a:solidFill>{% set tag = "srgbClr" if paint.name == paint.name.upper() else "schemeClr" %}
<a:{{ tag }} val="{{ paint.name }}">
{% if paint.brightness < 1 %}<a:lumMod val="{{ (paint.brightness * 100000) | int }}"/>{% endif %}
{% if paint.opacity < 1 %}<a:alpha val="{{ (paint.opacity * 100000) | int }}"/>{% endif %}
</a:{{ tag }}></a:solidFill>
{% endmacro %}

{% macro line(opacity, tag="ln", width=0.75) %}
<a:{{ tag }} w="{{ width | emu }}">{% if opacity %}{{ fill(muted(opacity)) }}{% else %}<a:noFill/>{% endif %}</a:{{ tag }}>
{% endmacro %}

{% macro place(box) %}
<a:off x="{{ box.left | emu }}" y="{{ box.top | emu }}"/><a:ext cx="{{ box.width | emu }}" cy="{{ box.height | emu }}"/>
{% endmacro %}

{% macro paragraph(text) %}
{# Lines have a fixed height. A tall font would otherwise push the rows past their bars. #}
<a:p><a:pPr algn="{{ text.align }}"><a:lnSpc><a:spcPts val="{{ (leading * text.size) | hundredths }}"/></a:lnSpc>
<a:spcBef><a:spcPts val="{{ text.before | hundredths }}"/></a:spcBef></a:pPr>
{% for words, paint, bold in text.runs if words %}
<a:r><a:rPr sz="{{ text.size | hundredths }}" b="{{ bold | int }}">{{ fill(paint) }}</a:rPr><a:t>{{ words }}</a:t></a:r>
{% endfor %}
<a:endParaRPr sz="{{ text.size | hundredths }}"/></a:p>
{% endmacro %}

{% macro text_box(id, name, box, texts, anchor, background, margin) %}
<p:sp {{ namespaces }}><p:nvSpPr><p:cNvPr id="{{ id }}" name="{{ name }}"/><p:cNvSpPr txBox="1"/><p:nvPr/></p:nvSpPr>
<p:spPr><a:xfrm>{{ place(box) }}</a:xfrm><a:prstGeom prst="rect"><a:avLst/></a:prstGeom>
{% if background %}{{ fill(background) }}{% else %}<a:noFill/>{% endif %}</p:spPr>
<p:txBody><a:bodyPr wrap="square" anchor="{{ anchor }}"{% for side in "ltrb" %} {{ side }}Ins="{{ margin | emu }}"{% endfor %}><a:noAutofit/></a:bodyPr>
{% for text in texts %}{{ paragraph(text) }}{% endfor %}</p:txBody></p:sp>
{% endmacro %}

{% macro table(id, box, widths, rows, headed, anchor) %}
<p:graphicFrame {{ namespaces }}><p:nvGraphicFramePr><p:cNvPr id="{{ id }}" name="Table"/>
<p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr><p:nvPr/></p:nvGraphicFramePr>
<p:xfrm>{{ place(box) }}</p:xfrm>
<a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>
<a:tblPr firstRow="{{ headed | int }}"><a:tableStyleId>{2D5ABB26-0587-4C30-8999-92F81FD0307C}</a:tableStyleId></a:tblPr>
<a:tblGrid>{% for width in widths %}<a:gridCol w="{{ width | emu }}"/>{% endfor %}</a:tblGrid>
{% for height, cells in rows %}{% set is_heading = headed and loop.first %}
<a:tr h="{{ height | emu }}">
{% for text, background in cells %}
<a:tc><a:txBody><a:bodyPr/>{{ paragraph(text) }}</a:txBody>
<a:tcPr marL="{{ (0 if loop.first else padding) | emu }}" marR="{{ padding | emu }}" marT="{{ 2 | emu }}" marB="{{ 2 | emu }}" anchor="{{ 'b' if is_heading else anchor }}">
{{ line(0.15, "lnB") }}{% if background %}{{ fill(background) }}{% else %}<a:noFill/>{% endif %}</a:tcPr></a:tc>
{% endfor %}
</a:tr>
{% endfor %}
</a:tbl></a:graphicData></a:graphic></p:graphicFrame>
{% endmacro %}

{% macro font(size, paint) %}
<c:txPr><a:bodyPr wrap="none"/><a:p><a:pPr><a:defRPr sz="{{ size | hundredths }}" b="0">{{ fill(paint) }}</a:defRPr></a:pPr></a:p></c:txPr>
{% endmacro %}

{% macro layout(box, inner) %}
<c:layout><c:manualLayout>{% if inner %}<c:layoutTarget val="inner"/>{% endif %}<c:xMode val="edge"/><c:yMode val="edge"/>
{% for share in box %}<c:{{ "xywh"[loop.index0] }} val="{{ share | round(4) }}"/>{% endfor %}</c:manualLayout></c:layout>
{% endmacro %}

{% macro label(format, size, paint, stacked) %}
<c:numFmt formatCode="{{ format }}" sourceLinked="0"/><c:spPr><a:noFill/></c:spPr>{{ font(size, paint) }}
<c:dLblPos val="{{ 'ctr' if stacked else 'outEnd' }}"/><c:showLegendKey val="0"/><c:showVal val="1"/>
<c:showCatName val="0"/><c:showSerName val="0"/><c:showPercent val="0"/><c:showBubbleSize val="0"/>
{% endmacro %}

{% macro cells(kind, sheet_column, first, values) %}
<c:{{ kind }}Ref><c:f>Sheet1!${{ sheet_column }}${{ first }}:${{ sheet_column }}${{ first + values | length - 1 }}</c:f>
<c:{{ kind }}Cache><c:ptCount val="{{ values | length }}"/>
{% for value in values %}{% if value is not none %}<c:pt idx="{{ loop.index0 }}"><c:v>{{ value }}</c:v></c:pt>{% endif %}{% endfor %}
</c:{{ kind }}Cache></c:{{ kind }}Ref>
{% endmacro %}

{% macro chart(labels, series, stacked, span, size, gap, plot, legend) %}
<c:chartSpace {{ namespaces }}><c:roundedCorners val="0"/><c:chart><c:autoTitleDeleted val="1"/>
<c:plotArea>{{ layout(plot, true) }}
<c:barChart><c:barDir val="bar"/><c:grouping val="{{ 'stacked' if stacked else 'clustered' }}"/><c:varyColors val="0"/>
{% for one in series %}
<c:ser><c:idx val="{{ loop.index0 }}"/><c:order val="{{ loop.index0 }}"/>
<c:tx>{{ cells("str", one.column, 1, [one.name]) }}</c:tx><c:spPr>{{ fill(one.paint) }}</c:spPr><c:invertIfNegative val="0"/>
{# A point does not inherit `invertIfNegative`, and PowerPoint would draw a negative one white. #}
{% for paint in one.paints %}{% if paint != one.paint %}
<c:dPt><c:idx val="{{ loop.index0 }}"/><c:invertIfNegative val="0"/><c:spPr>{{ fill(paint) }}</c:spPr></c:dPt>
{% endif %}{% endfor %}
<c:dLbls>
{% for format in one.formats %}{% if format != one.format %}
<c:dLbl><c:idx val="{{ loop.index0 }}"/>{{ label(format, size, one.ink, stacked) }}</c:dLbl>
{% endif %}{% endfor %}
{{ label(one.format, size, one.ink, stacked) }}</c:dLbls>
{% if one.errors %}
<c:errBars><c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="0"/>
{% for side, (sheet_column, values) in one.errors.items() %}<c:{{ side }}>{{ cells("num", sheet_column, 2, values) }}</c:{{ side }}>{% endfor %}
<c:spPr>{{ line(0.8) }}</c:spPr></c:errBars>
{% endif %}
<c:cat>{{ cells("str", "A", 2, labels) }}</c:cat><c:val>{{ cells("num", one.column, 2, one.figures) }}</c:val></c:ser>
{% endfor %}
<c:gapWidth val="{{ gap }}"/><c:overlap val="{{ 100 if stacked else 0 }}"/><c:axId val="1"/><c:axId val="2"/></c:barChart>
<c:catAx><c:axId val="1"/><c:scaling><c:orientation val="maxMin"/></c:scaling><c:delete val="0"/><c:axPos val="l"/>
<c:majorGridlines><c:spPr>{{ line(0.15) }}</c:spPr></c:majorGridlines>
<c:majorTickMark val="none"/><c:minorTickMark val="none"/><c:tickLblPos val="none"/>
<c:spPr>{{ line(0.6 if span[0] < 0 else 0) }}</c:spPr><c:crossAx val="2"/><c:crosses val="autoZero"/></c:catAx>
<c:valAx><c:axId val="2"/><c:scaling><c:orientation val="minMax"/><c:max val="{{ span[1] }}"/><c:min val="{{ span[0] }}"/></c:scaling>
<c:delete val="1"/><c:axPos val="t"/><c:crossAx val="1"/><c:crosses val="autoZero"/><c:crossBetween val="between"/></c:valAx>
<c:spPr><a:noFill/></c:spPr></c:plotArea>
{% if legend %}<c:legend><c:legendPos val="t"/>{{ layout(legend, false) }}<c:overlay val="0"/>{{ font(legend_size, ink) }}</c:legend>{% endif %}
<c:plotVisOnly val="1"/><c:dispBlanksAs val="gap"/></c:chart>
<c:spPr><a:noFill/>{{ line(0) }}</c:spPr></c:chartSpace>
{% endmacro %}
