package yawl_test

import (
	"strings"
	"testing"

	"ketch/engine/model"
	"ketch/engine/yawl"
	"ketch/internal/dom"
)

// sample has one of most things. Tests edit it, and name its lines.
const sample = `<specificationSet xmlns="http://www.yawlfoundation.org/yawlschema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" version="4.0">
<specification uri="claim"><metaData><title>Claim</title><creator>Åsa</creator><version>0.10</version><identifier>UID_1</identifier></metaData>
<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"><xs:complexType name="Flag"/><xs:element name="note" type="xs:string"/></xs:schema>
<decomposition id="Net" isRootNet="true" xsi:type="NetFactsType">
<localVariable><index>0</index><name>sum</name><type>int</type><initialValue>5</initialValue></localVariable>
<processControlElements>
<inputCondition id="i"><flowsInto><nextElementRef id="A"/></flowsInto></inputCondition>
<task id="A"><name>Assess claim</name>
<flowsInto><nextElementRef id="o"/><isDefaultFlow/></flowsInto>
<flowsInto><nextElementRef id="B"/><predicate ordering="7">/Net/sum > 1</predicate></flowsInto>
<flowsInto><nextElementRef id="c"/><predicate ordering="3">/Net/sum > 9</predicate></flowsInto>
<join code="xor"/><split code="xor"/>
<startingMappings><mapping><expression query="&lt;x>{/Net/sum/text()}&lt;/x>"/><mapsTo>x</mapsTo></mapping></startingMappings>
<completedMappings><mapping><expression query="&lt;sum>{/Work/x/text()}&lt;/sum>"/><mapsTo>sum</mapsTo></mapping></completedMappings>
<timer><trigger>OnEnabled</trigger><duration>P2D</duration></timer>
<decomposesTo id="Work"/></task>
<task id="B"><flowsInto><nextElementRef id="o"/></flowsInto><join code="or"/><split code="and"/><!--B--></task>
<condition id="c"><flowsInto><nextElementRef id="B"/></flowsInto></condition>
<outputCondition id="o"/>
</processControlElements></decomposition>
<decomposition id="Work" xsi:type="WebServiceGatewayFactsType">
<inputParam><index>1</index><name>x</name><type>int</type></inputParam>
<outputParam><index>1</index><name>x</name><type>int</type></outputParam>
</decomposition>
</specification><!--layout--></specificationSet>`

const instances = `<minimum>1</minimum><maximum>4</maximum><threshold>/Net/sum</threshold><creationMode code="dynamic"/>` +
	`<miDataInput><expression query="/Net/sum"/><splittingExpression query="/sum/*"/><formalInputParam>x</formalInputParam></miDataInput>`

// multiple makes A a multiple-instance task.
var multiple = []string{`<task id="A">`, `<task id="A" xsi:type="MultipleInstanceExternalTaskFactsType">`, `<decomposesTo id="Work"/>`, `<decomposesTo id="Work"/>` + instances}

// edit applies pairs of old and new text, one after the other.
func edit(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("there is no %s to replace", pairs[i])
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

func read(t *testing.T, text string) model.Report {
	t.Helper()
	root, err := dom.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return yawl.Read(root)
}

func load(t *testing.T, text string) *model.Process {
	t.Helper()
	report := read(t, text)
	if err := report.Err(); err != nil {
		t.Fatal(err)
	}
	return report.Processes[0]
}
