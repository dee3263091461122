// Checks a history of registers for linearizability, and prints Ok, Illegal or Unknown.
//
// Each line of the file is an operation: get or put, the key, the value, and the times of its call and its return.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

type access struct {
	verb       string
	key, value int64
}

var registers = porcupine.Model{
	Partition: func(history []porcupine.Operation) (parts [][]porcupine.Operation) {
		byKey := map[int64][]porcupine.Operation{}
		for _, operation := range history {
			key := operation.Input.(access).key
			byKey[key] = append(byKey[key], operation)
		}
		for _, part := range byKey {
			parts = append(parts, part)
		}
		return parts
	},
	Init: func() any { return int64(0) },
	Step: func(state, input, _ any) (bool, any) {
		made := input.(access)
		return made.verb == "put" || made.value == state, made.value
	},
}

func main() {
	file, err := os.Open(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	var history []porcupine.Operation
	for lines := bufio.NewScanner(file); lines.Scan(); {
		var made access
		var called, returned int64
		if _, err := fmt.Sscan(lines.Text(), &made.verb, &made.key, &made.value, &called, &returned); err != nil {
			log.Fatal(err)
		}
		history = append(history, porcupine.Operation{Input: made, Call: called, Return: returned})
	}
	fmt.Println(porcupine.CheckOperationsTimeout(registers, history, 5*time.Minute))
}
